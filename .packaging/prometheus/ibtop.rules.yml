# Alerting rules for the series that ibtop-snapshot writes. Add this file to rule_files in prometheus.yml.
groups:
  - name: ibtop
    interval: 1m
    rules:
      # Each recording rule reads its own previous result, so an alert outlasts any range selector. The range of 1d
      # preserves that result while Prometheus is stopped for up to a day.

      # The Unix time at which a port was last active. Under --fabric, the series of a link end when it goes down, just
      # as when it is removed on purpose, so a port without series is dropped after 30 days.
      - record: ibtop:port_last_up:timestamp_seconds
        expr: |
          (ibtop_port_up == 1) * time()
          or on (instance, port)
          (last_over_time(ibtop:port_last_up:timestamp_seconds[1d]) and on (instance, port) ibtop_port_up)
          or on (instance, port)
          last_over_time(ibtop:port_last_up:timestamp_seconds[1d]) > time() - 30 * 86400

      # The highest rate of a port that has been active within that time.
      - record: ibtop:rate_gbps:max
        expr: |
          (
            ibtop_rate_gbps unless ibtop_rate_gbps < last_over_time(ibtop:rate_gbps:max[1d])
            or last_over_time(ibtop:rate_gbps:max[1d])
          ) and on (instance, port) ibtop:port_last_up:timestamp_seconds

      - alert: ScanIncomplete
        expr: ibtop_scan_complete == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "ibtop cannot read every port from {{ $labels.instance }}; see journalctl -u ibtop-snapshot"

      - alert: ScanStale
        expr: time() - node_textfile_mtime_seconds{file=~".*ibtop(-check)?\\.prom"} > 300
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.file }} on {{ $labels.instance }} is over 5 minutes old; check ibtop-snapshot.timer"

      # If an instance reports no port at all, its scan or its scrape has failed, and the state of its links is unknown.
      - alert: LinkLost
        expr: |
          (ibtop:port_last_up:timestamp_seconds unless on (instance, port) ibtop_port_up == 1)
          and on (instance) ibtop_port_up
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.port }} on {{ $labels.instance }} was last active at {{ $value | humanizeTimestamp }}"

      - alert: LinkSlower
        expr: ibtop_rate_gbps < ibtop:rate_gbps:max
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.port }} on {{ $labels.instance }} runs at {{ $value }} Gb/s, below its earlier rate"

      - alert: LinkFlapping
        expr: increase(ibtop_link_downed_total[1h]) > 2
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.port }} on {{ $labels.instance }} went down more than twice in an hour"

      # 20 errors in 10 minutes are a bit error rate of about 1e-13 at 400 Gb/s, which is the limit of ibtop check.
      - alert: SymbolErrors
        expr: increase(ibtop_symbol_error_total[10m]) > 20
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.port }} on {{ $labels.instance }} has symbol errors; reseat and clean the cable"

      - alert: ReceiveErrors
        expr: increase(ibtop_port_rcv_errors_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.port }} on {{ $labels.instance }} receives corrupt packets; reseat and clean the cable"

      # PortXmitWait counts ticks in 32 bits, so it saturates on a healthy port, and again soon after a reset.
      - alert: CounterSaturated
        expr: ibtop_saturated{counter!="xmit_wait"} == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.counter }} of {{ $labels.port }} on {{ $labels.instance }} is saturated; reset it"

      # Only a check that sends MADs, as with --fabric, queries the subnet manager.
      - alert: SubnetManagerMissing
        expr: max without (severity) (ibtop_finding{code="no_sm"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The subnet of {{ $labels.instance }} has no master subnet manager"

      - alert: CriticalFinding
        expr: ibtop_finding{severity="critical", code!="no_sm"}
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "ibtop check on {{ $labels.instance }} reports {{ $labels.code }} {{ $labels.port }}"

      - alert: CheckIncomplete
        expr: ibtop_check_status == 3
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "ibtop check on {{ $labels.instance }} cannot check every port; run it for the cause"
