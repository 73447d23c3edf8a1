"""How the policy sees a Pyramid-family position: a row of numbers for each rank below the king.

Every rank is encoded in the same terms, so one small network can read them all.
"""
