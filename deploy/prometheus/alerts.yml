groups:
  - name: holdfast
    rules:
      - alert: HoldfastProcessDown
        expr: up{job="holdfast"} == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer. Start it again."

      # Every other rule is silent without its metric.
      - alert: HoldfastUnobserved
        expr: absent(holdfast_store_up)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No Holdfast process reports. Start them, or mend the scrape."

      - alert: HoldfastNoActiveWorker
        expr: max by (tenant) (holdfast_worker_active) == 0
        for: 20s
        labels: {severity: critical}
        annotations:
          summary: "No worker serves tenant {{ $labels.tenant }}, so no agent is rung. Start a worker, or mend Redis."

      - alert: HoldfastNoLiveNode
        expr: max by (tenant) (holdfast_nodes_live) == 0
        for: 20s
        labels: {severity: critical}
        annotations:
          summary: "No node serves tenant {{ $labels.tenant }}, so callers hear a tone and then the fallback. Start a node."

      # The wait outlasts a Sentinel failover.
      - alert: HoldfastStoreDown
        expr: min by (instance) (holdfast_store_up) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach the store. Run holdfast doctor there."

      - alert: HoldfastSwitchUnreachable
        expr: holdfast_switch_up == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach switch {{ $labels.switch }}, so it cannot repair calls there. Run holdfast doctor."

      - alert: HoldfastContactsUnconfirmed
        expr: max by (tenant) (holdfast_contacts_unconfirmed) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Nothing vouches for some contacts of tenant {{ $labels.tenant }}, and their agents stay held. Mend the switch, release the agents, or declare the switch lost."

      - alert: HoldfastEventBacklogGrowing
        expr: max by (tenant, reader) (holdfast_event_backlog{reader!~"webhook/.*"} / ignoring (reader) group_left holdfast_event_backlog_limit) > 0.1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The event backlog of tenant {{ $labels.tenant }} is at {{ $value | humanizePercentage }} of its limit. Mend its reader, {{ $labels.reader }}."

      - alert: HoldfastEventBacklogHalfFull
        expr: max by (tenant, reader) (holdfast_event_backlog{reader!~"webhook/.*"} / ignoring (reader) group_left holdfast_event_backlog_limit) > 0.5
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.reader }} will lose events of tenant {{ $labels.tenant }} when the backlog is full. Mend it, or raise HOLDFAST_BACKLOG and HOLDFAST_BACKLOG_MB."

      - alert: HoldfastWebhookFailing
        expr: max by (tenant) (holdfast_webhooks{state=~"failing|given_up"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A webhook of tenant {{ $labels.tenant }} takes no events, and they fill the log. GET /v1/webhooks says why."

      - alert: HoldfastFeedStalled
        expr: holdfast_feed_up == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.consumer }} takes no events on {{ $labels.instance }}. Its log says whether Kafka or its database is at fault."

      # Only a cluster with Flink has this metric. The threshold outlasts the longest allowance, and the wait a restart, which zeroes it.
      - alert: HoldfastSeriesStalled
        expr: time() - max(holdfast_analytics_written_timestamp_seconds) > 15 * 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "No series reach VictoriaMetrics. If the nodes log no fault with it, Kafka or the database, look at Flink's job."

      - alert: HoldfastKafkaResultsUnheard
        expr: holdfast_kafka_listening == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} gets results from the store only. Mend Kafka."

      - alert: HoldfastKafkaResultsUnsent
        expr: increase(holdfast_assignments_unsent_total[2m]) > 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "Kafka does not take the results of {{ $labels.instance }}. Mend Kafka, or its rights."

      # Refusals for the reason "store" belong to HoldfastStoreDown.
      - alert: HoldfastCallsRefused
        expr: increase(holdfast_calls_refused_total{reason=~"limit|overload|unconfigured"}[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses calls ({{ $labels.reason }}). Add a node, or apply the tenant's configuration."

      # A run of doctor adds one. A switch tries again and again.
      - alert: HoldfastPeerRefused
        expr: increase(holdfast_calls_refused_total{reason="address"}[5m]) > 10
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} turns a peer away, and logs its address. If it is a switch, add it to HOLDFAST_ESL_ALLOW."

      # The first part keeps one fault at a quiet site from firing it.
      - alert: HoldfastRingFaults
        expr: |
          sum(increase(holdfast_rings_total{result="fault"}[5m])) >= 3
          and sum(increase(holdfast_rings_total{result="fault"}[5m])) / sum(increase(holdfast_rings_total[5m])) > 0.05
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Over 5% of rings fail at a switch or a trunk. The nodes log each cause."
