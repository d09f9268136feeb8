"""`rtc-bench calibrate`: a file of a model's logits, scored and calibrated."""
