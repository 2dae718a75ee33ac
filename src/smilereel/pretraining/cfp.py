"""Names for the 30 points that the CFP set marks on a profile (Sengupta et al., 2016)."""

EAR = 0
CHIN = [6, 7, 8]
BROW = [9, 10, 11]
EYE = slice(12, 18)
NOSE = [18, 19, 20, 21]
NOSE_BRIDGE, NOSE_TIP = NOSE[0], NOSE[-1]
UNDER_NOSE, NOSTRIL = 22, 24
MOUTH = [25, 26, 27, 28, 29]
MOUTH_CORNER, UPPER_LIP, TOP_OF_MOUTH, LOWER_LIP, BOTTOM_OF_MOUTH = MOUTH
