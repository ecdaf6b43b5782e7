"""`judgecal improve`: a better judge, drafted on dev and tested on the holdout."""
