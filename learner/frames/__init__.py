"""Knowledge unit frames: the language, its learner and its matcher."""
