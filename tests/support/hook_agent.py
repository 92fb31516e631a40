"""A `HookedPane` whose replies go through the honesty gate."""

from contextlib import closing

from talkak.proto.messages.checkpoints import CheckpointTake
from talkak.proto.messages.receipts import ReceiptList, ReceiptsChanged
from tests.support.hooked_pane import HookedPane
from tests.support.hooks import HookRun
from tests.support.waiting import PATIENCE

CARD = '\n<dk-summary>{"kind": "recap", "headline": "Done"}</dk-summary>'


class HookAgent(HookedPane):
    def __init__(self, instance, project, folder=None):
        super().__init__(instance, project, folder)
        instance.call(CheckpointTake(folder=str(self.folder)))

    def stop(self, reply):
        """Ends the turn. Returns the words that the agent is sent back with, if any."""
        fields = {"pane": self.pane, "session_id": self.session, "last_assistant_message": reply}
        answer = HookRun(self.instance, self.project, "claude", "Stop", **fields).output()
        assert "systemMessage" not in answer, answer
        self._fire("Stop", last_assistant_message=reply)
        return answer.get("reason", "")

    def claim(self, reply):
        """Ends the turn, and returns the one receipt of its reply."""
        sent_back = self.stop(reply + CARD)
        (receipt,) = self.receipts()
        assert receipt.bounced == bool(sent_back)
        return receipt

    def receipts(self):
        return self.instance.call(ReceiptList(pane=self.pane, current=True)).receipts

    def announced_after(self, change):
        """Calls `change`, and returns the next receipt that is published unasked."""
        last = max(receipt.revision for receipt in self.receipts())
        with closing(self.instance.client.events(ReceiptsChanged, PATIENCE)) as events:
            next(event for event in events if event is None)  # an earlier event may still be on its way
            change()
            return next(r for event in events if event for r in event.receipts if r.revision > last)
