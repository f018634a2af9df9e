# An example. List every gateway process, workers too, and put METRICS_TOKEN in the file that is named here.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: fillgate
    authorization:
      credentials_file: metrics-token
    static_configs:
      - targets: ['127.0.0.1:8400']
