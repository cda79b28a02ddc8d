"""What a person does, for the command line and the dashboard alike."""
