# docker compose --file docker/compose.yaml up --detach
name: manyrun

services:
  manyrun:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    image: manyrun
    restart: unless-stopped
    ports:
      # There is no TLS here, so only this machine may connect.
      - 127.0.0.1:50051:50051
      - 127.0.0.1:8080:8080 # The web page.
    environment:
      # Passed on if it is set. Otherwise the server makes a token, and keeps it in /data/token.
      - MANYRUN_TOKEN
    volumes:
      - data:/data
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
