"""Output for people to read: the terminal table and the HTML report."""
