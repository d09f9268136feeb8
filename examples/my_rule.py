import rtc_bench


class Mixed:
    """Logloss, with only a share of its calibration error. Lower is better."""

    def __init__(self, share=0.5):
        self.share = share

    def __call__(self, logits, labels):
        parts = rtc_bench.decompose(logits, labels)
        return parts.refinement + self.share * parts.calibration
