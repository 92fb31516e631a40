import asyncio

from talkak.actors.runtime.cursors import Cursor, Page, follow_cursor


class Copy:
    """Follows a string, two letters to a page."""

    def __init__(self):
        self.cursor, self.letters = Cursor(), ""

    def follow(self, source, letters):
        def request(after):
            end = min(after.number + 2, len(letters))
            return Page(letters[after.number : end], Cursor(end, source=source), more=end < len(letters))

        async def apply(page):
            self.cursor, self.letters = page.end, self.letters + page.items

        asyncio.run(follow_cursor(request, lambda: self.cursor, apply))
        return self.letters


def test_each_item_is_applied_once_and_a_rebuilt_source_is_read_from_its_start():
    copy = Copy()
    assert copy.follow("first", "abc") == "abc"
    assert copy.follow("first", "abc") == "abc"
    assert copy.follow("first", "abcdefg") == "abcdefg"
    assert copy.follow("shorter", "XYZ") == "abcdefgXYZ"
    assert copy.follow("empty", "") == "abcdefgXYZ"
    assert copy.follow("longer", "12345") == "abcdefgXYZ12345"
