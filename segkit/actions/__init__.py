"""segkit's own model of actions. docs/methods.md describes it.

A recording's columns become a signal (`channels`), whose level and `movement` are pooled into `rows` and weighed into
a `description`. `scale` chooses how long a row is. `cutting` and `grouping` find the actions in the rows, and
`sharing` matches them between recordings. The result is an `ActionModel`, whose `chain` labels any recording.
"""
