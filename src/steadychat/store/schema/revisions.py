"""What readers add to stored messages: corrections, marks and feedback."""
