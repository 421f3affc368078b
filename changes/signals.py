from django.dispatch import Signal

# Sent with `change`, once the transaction that confirmed it has committed.
change_confirmed = Signal()
