# For docker-compose.yml. Elsewhere, scrape every process in a job named holdfast.
global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: holdfast
    static_configs:
      - targets: ["node-1:8080", "node-2:8080", "worker-1:8080", "worker-2:8080", "api:8080"]
