"""The frames paper: the language of knowledge unit frames, its learner and its matcher."""
