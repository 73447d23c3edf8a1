"""How the policy sees a Golf-family position: a row of numbers for each rank.

Every rank is encoded in the same terms, so one small network can read them all.
"""
