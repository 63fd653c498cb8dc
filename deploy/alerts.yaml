# A Prometheus rule file for monitor.yaml. In a PrometheusRule, it goes under `spec`.
groups:
  - name: kubectl-deprovision
    rules:
      - alert: DeletionStuck
        expr: kubectl_deprovision_stuck_age_seconds > 3600
        labels:
          severity: warning
        annotations:
          summary: A {{ $labels.kind }} has been deleting for over an hour ({{ $labels.rule }}).
          description: Run `kubectl deprovision why -A` to see the cause.
      # A Pushgateway serves its last values for ever, so a scan that has stopped would look healthy.
      - alert: DeletionScanStale
        expr: time() - kubectl_deprovision_scan_timestamp_seconds > 3600 or absent(kubectl_deprovision_scan_timestamp_seconds)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: No scan for stuck deletions has finished in the last hour.
      - alert: DeletionScanIncomplete
        expr: kubectl_deprovision_scan_complete == 0
        for: 1h
        labels:
          severity: info
        annotations:
          summary: The scan for stuck deletions cannot read everything.
          description: Run `kubectl deprovision why -A` as the monitor to see what. If a type is forbidden, run `kubectl deprovision role | kubectl apply -f -`.
