from django.urls import path

from chat.views import deletion, memories, replies, sessions, summaries, topics

urlpatterns = [
    path("chat/", sessions.start, name="chat"),
    path("chat/send/", replies.send_first, name="chat_start"),
    path("chat/recall/", sessions.switch_space_recall, name="chat_recall_switch"),
    path("chat/sources/", replies.switch_sources, name="chat_sources_switch"),
    path("chat/topics/", topics.listing, name="topics"),
    path("chat/topics/<uuid:topic_id>/close/", topics.close, name="topic_close"),
    path("chat/topics/<uuid:topic_id>/day/", topics.set_day, name="topic_set_day"),
    path("chat/check-ins/", topics.settings, name="check_ins"),
    path("chat/check-ins/unread/", topics.unread, name="check_ins_unread"),
    path("chat/<uuid:session_id>/", sessions.conversation, name="session"),
    path("chat/<uuid:session_id>/send/", replies.send, name="session_send"),
    path("chat/<uuid:session_id>/stop/", replies.stop, name="session_stop"),
    path("chat/<uuid:session_id>/retry/", replies.retry, name="session_retry"),
    path("chat/<uuid:session_id>/settings/", sessions.update, name="session_update"),
    path("chat/<uuid:session_id>/save/", sessions.save_as_source, name="session_save"),
    path("chat/<uuid:session_id>/delete/", deletion.delete_session, name="session_delete"),
    path("chat/<uuid:session_id>/summaries/", summaries.listing, name="summaries"),
    path("messages/<uuid:message_id>/", sessions.at_message, name="message"),
    path("messages/<uuid:message_id>/remember/", memories.remember, name="message_remember"),
    path("messages/<uuid:message_id>/delete/", deletion.delete_message, name="message_delete"),
    path("messages/<uuid:message_id>/topic/", topics.make, name="topic_make"),
    path("answers/<uuid:message_id>/", sessions.at_message, name="answer"),
    path("answers/<uuid:message_id>/references/", sessions.reference_record, name="reference_record"),
    path("summaries/<uuid:summary_id>/edit/", summaries.edit, name="summary_edit"),
    path("summaries/<uuid:summary_id>/withdraw/", summaries.withdraw, name="summary_withdraw"),
    path("summary-items/<uuid:item_id>/", summaries.at_item, name="summary_item"),
]
