"""How developers state what lasts. They seldom announce a rule, so a sentence is weighed by all the signs in it."""
