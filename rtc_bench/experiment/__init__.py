"""Planning runs, training them on workers and storing what they record."""
