"""From a `Config` to stored results: planning runs, training them and recording what they give."""
