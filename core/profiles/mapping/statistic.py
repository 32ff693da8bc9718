"""The version of the statistic of joint probing, which runs pin and policies are stored under."""

NAME = "the joint statistic"
# Raise it whenever the same replies could give another policy.
VERSION = 1
