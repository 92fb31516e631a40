import asyncio

from talkak.actors.runtime.database import open_database, scrub_in_thread


def test_the_loop_reads_and_writes_during_a_scrub_and_no_deleted_byte_stays(tmp_path):
    database = open_database(tmp_path / "notes.sqlite", ["CREATE TABLE notes (text)"])
    database.execute("PRAGMA secure_delete = OFF")
    database.execute("INSERT INTO notes VALUES (zeroblob(8000000)), (?)", ["kumquat" * 2000])
    database.execute("DELETE FROM notes WHERE typeof(text) = 'text'")

    async def write_during_two_scrubs():
        scrubs, written = asyncio.gather(scrub_in_thread(database), scrub_in_thread(database)), 0
        while not scrubs.done():
            database.execute("INSERT INTO notes VALUES ('new')")
            written += 1
            await asyncio.wait([scrubs], timeout=0.005)
        await scrubs
        return written

    written = asyncio.run(write_during_two_scrubs())
    assert not [path for path in tmp_path.iterdir() if b"kumquat" in path.read_bytes()]
    assert database.execute("SELECT count(*) FROM notes WHERE text = 'new'").fetchone() == (written,)
    assert database.execute("PRAGMA wal_autocheckpoint").fetchone() == (1000,)
    assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    database.close()
