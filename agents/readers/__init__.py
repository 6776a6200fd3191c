"""What the readers of transcripts share. Each agent's own reader is with its adapter."""
