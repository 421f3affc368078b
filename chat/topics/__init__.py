"""What is still ahead or unsettled in a person's life, in a companion space, and the check-ins that ask after it."""
