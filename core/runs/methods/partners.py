from ..cohort import draw_cohort as draw_cohort  # forward
