"""What people are shown and sent: HTML reports, alerts and exports."""
