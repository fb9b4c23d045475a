"""Mistakes in who may do what."""

from sim.mutant import mutant

MUTANTS = (
    mutant(
        "custodian-marks",
        "A custodian's receipt counts as its ward's.",
        ("messages.service.members:require_writer", "viewing is not None", "False"),
        caught_by="custodian.read-only",
    ),
    mutant(
        "outsider-told-it-exists",
        "The refusal tells an outsider that the conversation exists.",
        (
            "messages.service.members:require_reader",
            "not_found('conversation')",
            "not_found('member' if in_conversation(db, conversation) else 'conversation')",
        ),
        caught_by="outsider.learns-nothing",
    ),
    mutant(
        "anyone-deletes",
        "Any member can delete a message.",
        ("messages.service.sending:delete", "message.sender != account", "False"),
        caught_by="refusal.grounds",
    ),
    mutant(
        "refusal-commits",
        "A refused bundle keeps the folds that it had made by then.",
        ("messages.service.store:Transaction._roll_back", "_db.rollback()", "_db.commit()"),
        caught_by="refusal.changes-nothing",
    ),
    mutant(
        "fetch-marks-delivered",
        "Fetching a message records a delivered receipt for it.",
        (
            "messages.service.service:Service.message",
            "return history.message_at(",
            "receipts._mark(db, receipts.ReceiptRequest(account, conversation,"
            " checks.kind('delivered'), None, self._clock()),"
            " *[int(code, 36)] * 2); return history.message_at(",
        ),
        caught_by="fetch.marks-nothing",
    ),
)
