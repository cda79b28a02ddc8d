services:
  recordmon:
    build: .
    restart: unless-stopped
    ports:
      - "127.0.0.1:8750:8750"
    volumes:
      - data:/data
    stop_grace_period: 20s  # running checks get 10

volumes:
  data:
