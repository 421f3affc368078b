from django.dispatch import Signal

# Sent with `space`, `messages` and `is_imported`, in the transaction that stores them.
messages_added = Signal()
