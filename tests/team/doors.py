"""Who may use each route and each tool, with a request that succeeds for them.

A value of the form "{name}" stands for that id of the walker's own.
"""

from dataclasses import dataclass, field

MEMBERS = ["reader", "contributor", "reviewer", "owner"]
# An administrator is a member of no space for being one. This other one has joined as a reader.
ADMINISTRATORS = {"administrator", "administering_reader"}

OWNER, REVIEWER, CONTRIBUTOR = ({*MEMBERS[lowest:]} for lowest in (3, 2, 1))
READER = {*MEMBERS, "administering_reader"}
ADMINISTRATOR = {"administering_reader"}
SIGNED_IN = READER | ADMINISTRATORS | {"removed"}
FOUNDERS = ADMINISTRATORS | {"owner"}  # who has been allowed to make spaces
ANYONE = SIGNED_IN | {"disabled", "stranger"}
NOBODY = set()  # It would reach the server's files or its network.


@dataclass
class Route:
    get: set | None = None
    post: set | None = None
    fields: dict = field(default_factory=dict)
    ids: dict = field(default_factory=dict)  # in place of those that its parameters name


def pages(who, names):
    return {name: Route(get=who) for name in names.split()}


def actions(who, names, **fields):
    return {name: Route(post=who, fields=fields) for name in names.split()}


WORDING = {"title": "Title", "kind": "concept", "body": "Body."}
QUOTE = {"source": "{source_id}", "quote": "Shared note"}
MESSAGE = {"body": "Hello.", "client_id": "new"}
CHECK_INS = {"quiet_from": "21:00", "quiet_until": "09:00", "time_zone": "UTC", "daily_limit": 1}
PENDING = {"memory_id": "{pending_id}"}
PASSWORDS = dict.fromkeys(("new_password1", "new_password2"), "eight herons wade")

ROUTES = {
    **pages(SIGNED_IN, "home"),
    **pages(ADMINISTRATORS, "server_audit"),
    "admin": Route(ADMINISTRATORS, ADMINISTRATORS),
    **pages(OWNER, "audit export space_download"),
    **pages(READER, "space search timeline activity review review_count imports memory_export changes change"),
    **pages(READER, "star_data star_outline star_matches star_list star note_star"),
    **pages(READER, "copy_list library memory memory_history workshop"),
    **pages(READER, "jobs source chat session message answer reference_record summary_item agents brief rules"),
    "review_card": Route(READER, fields={"item": "{pending_id}"}),
    # Accounts
    "sign_in": Route(ANYONE, ANYONE, {"username": "newcomer", "password": "{password}"}),
    "password_set": Route(ANYONE, ANYONE, PASSWORDS),
    "password_change": Route(SIGNED_IN, SIGNED_IN, PASSWORDS | {"old_password": "{password}"}),
    "sign_out": Route(post=SIGNED_IN),
    "set_language": Route(SIGNED_IN, SIGNED_IN, {"language": "en"}),
    "space_create": Route(FOUNDERS, FOUNDERS, {"name": "New", "kind": "work"}),
    **actions(ADMINISTRATORS, "account_disable account_enable account_rights", name="newcomer"),
    **actions(ADMINISTRATORS, "account_erase", name="disabled"),
    "accounts": Route(ADMINISTRATORS, ADMINISTRATORS, {"name": "newcomer", "link": "1"}),
    # The server
    "model_settings": Route(ADMINISTRATOR, ADMINISTRATOR, {"provider": "deepseek"}),
    "semantic_settings": Route(ADMINISTRATOR, ADMINISTRATOR, {"disable": "1"}),
    "backups": Route(ADMINISTRATOR | OWNER, ADMINISTRATOR),
    **actions(ADMINISTRATOR, "model_clear_key"),
    **pages(ADMINISTRATOR, "server"),
    "folders": Route(READER, NOBODY, {"path": "/"}),
    **actions(NOBODY, "agent_preview agent_connect agent_disconnect server_stop rules_import rules_export"),
    **actions(NOBODY, "import_web_page"),
    # The space
    "space_settings": Route(OWNER, OWNER, {"name": "Team"}),
    **actions(OWNER, "member_add member_role", name="newcomer", role="reader"),
    "members": Route(READER, OWNER, {"name": "another", "role": "reader"}),
    **actions(OWNER, "member_remove", name="author"),
    **actions(OWNER, "chat_recall_switch chat_sources_switch hooks_suggest"),
    # Deciding
    **actions(REVIEWER, "review_decide", id="{pending_id}", accept="1"),
    **actions(REVIEWER, "review_undo", id="{memory_id}"),
    **actions(REVIEWER, "memory_standing memory_archive relation_remove quote_remove"),
    **actions(REVIEWER, "change_accept change_archive change_copies change_carry"),
    "memory_accept": Route(post=REVIEWER, ids=PENDING),
    "memory_as_change": Route(post=REVIEWER, fields={"other": "{memory_id}"}, ids=PENDING),
    "memory_restore": Route(post=REVIEWER, ids={"memory_id": "{archived_id}"}),
    "memory_edit": Route(REVIEWER, REVIEWER, WORDING | {"revision": 1}),
    "memory_merge": Route(REVIEWER, REVIEWER, {"other": "{pending_id}"}),
    "memory_relate": Route(REVIEWER, REVIEWER, {"other": "{pending_id}", "label": "depends_on"}),
    "quote_add": Route(REVIEWER, REVIEWER, QUOTE),
    "memory_delete": Route(REVIEWER, REVIEWER),
    "source_delete": Route(REVIEWER, REVIEWER),
    "star_map": Route(READER, REVIEWER),
    "job_cancel": Route(post=REVIEWER, ids={"job_id": "{compilation_id}"}),
    # Adding, proposing and the model
    **actions(CONTRIBUTOR, "source_paste", body="Pasted."),
    **actions(CONTRIBUTOR, "memory_create", **WORDING, **QUOTE),
    "message_remember": Route(CONTRIBUTOR, CONTRIBUTOR, WORDING | {"quote": "My own words"}),
    **actions(CONTRIBUTOR, "review_share", id="{pending_id}"),
    **actions(CONTRIBUTOR, "suggest session_save session_retry"),
    "change_write": Route(CONTRIBUTOR, CONTRIBUTOR, {"kind": "change", "body": "New.", "revision": 1}),
    "compile": Route(CONTRIBUTOR, CONTRIBUTOR, {"source": "{source_id}"}),
    "compile_rest": Route(CONTRIBUTOR, CONTRIBUTOR),
    "compile_session": Route(CONTRIBUTOR, CONTRIBUTOR),
    "memory_conflicts": Route(CONTRIBUTOR, CONTRIBUTOR),
    "job_retry": Route(post=CONTRIBUTOR, ids={"job_id": "{compilation_id}"}),
    "summaries": Route(READER, CONTRIBUTOR),
    # One's own conversations, imports and keys
    **actions(READER, "chat_start session_send", **MESSAGE),
    **actions(READER, "session_stop session_update summary_withdraw hooks_pause key_revoke folder_stop"),
    **actions(READER, "import_upload import_start"),
    **pages(READER, "topics check_ins_unread"),
    **actions(READER, "topic_make topic_close topic_set_day"),
    "check_ins": Route(READER, READER, CHECK_INS),
    "import_job": Route(READER, READER),
    "session_delete": Route(READER, READER),
    "message_delete": Route(READER, READER),
    "summary_edit": Route(READER, READER, {"revision": 1, "0": "Edited."}),
    "agent_setup": Route(READER, READER),
    # Last, since it removes staged files, which no rollback brings back.
    **actions(OWNER, "space_delete", typed_name="Team"),
}
# These take an agent key, and no cookie.
AGENT_ROUTES = {"memory_route", "hooks_route"}

SESSION = {"sessionId": "{session_id}"}
LESSON = {"title": "Lesson", "facts": [{"type": "rule", "text": "Test first."}]}
CHANGE = {"kind": "change", "title": "New", "body": "New."}
TOOLS = {
    **dict.fromkeys(("space_list", "session_list", "session_create", "memory_change_list"), (READER, {})),
    **dict.fromkeys(("recall", "context_get", "source_search"), (READER, {"query": "deploy"})),
    **dict.fromkeys(("conversation_recall", "summary_recall", "memory_change_recall"), (READER, {"query": "deploy"})),
    "read": (READER, {"ref": "{message_id}"}),
    "source_read": (READER, {"sourceId": "{source_id}"}),
    "knowledge_read": (READER, {"entryId": "{memory_id}"}),
    "memory_change_read": (READER, {"changeId": "{change_id}"}),
    "memory_recall": (READER, {"task": "deploy"}),
    "memory_graph_explore": (READER, {"centerId": 1}),
    "job_status": (READER, {"jobId": "{compilation_id}"}),
    "session_open": (READER, {"binding": "main"}),
    "session_read": (READER, SESSION),
    "session_append": (READER, SESSION | {"role": "user", "body": "Hello.", "clientId": "new"}),
    "chat_evidence": (READER, SESSION | {"messageId": "{message_id}"}),
    "summary_list": (READER, SESSION),
    "summary_read": (READER, SESSION | {"summaryId": "{summary_id}"}),
    "summary_job": (READER, SESSION | {"jobId": "{summarising_id}"}),
    "summary_build": (CONTRIBUTOR, SESSION),
    "chat_reply": (CONTRIBUTOR, SESSION | {"body": "Hello.", "clientId": "new"}),
    "wiki_ingest": (CONTRIBUTOR, {"title": "New", "body": "New."}),
    "wiki_compile": (CONTRIBUTOR, {"sourceId": "{source_id}"}),
    "compile_next": (CONTRIBUTOR, {}),
    "compile_submit": (CONTRIBUTOR, {"partId": "{part_id}", "memories": []}),
    "remember": (CONTRIBUTOR, WORDING | {"quote": "My own words"}),
    "memory_propose": (CONTRIBUTOR, WORDING | {"evidence": [{"sourceId": "{source_id}", "quote": "Shared note"}]}),
    "memory_submit": (CONTRIBUTOR, LESSON | {"knowledgeType": "rule"}),
    "memory_feedback": (CONTRIBUTOR, {"knowledgeId": 1, "feedbackType": "wrong"}),
    "memory_change_propose": (
        CONTRIBUTOR,
        CHANGE
        | {
            "target": {"kind": "knowledge", "id": "{memory_id}", "revision": 1},
            "source": {"kind": "source", "id": "{source_id}", "quote": "Shared note"},
        },
    ),
}
