"""The world for learners: numbers in, numbers out, behind Gymnasium's and PettingZoo's APIs."""
