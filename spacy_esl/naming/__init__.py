"""The name of each quotation's speaker, with the probability that it is right.

1. `mentions` and `people` gather the text's names and titles into people.
2. `cast` reads each quotation's tag, and finds the vocatives and the narrator.
3. `evidence` weighs each person at each turn, and `chain` turns that into probabilities.
"""
