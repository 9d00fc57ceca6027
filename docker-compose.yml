# The whole topology on one Linux machine, for trying it. See docs/deployment.md.
#
# Addresses are fixed, because SIP, the dialplan and Sentinel all remember them.
# NET is their first three numbers. Holdfast's processes are NET.32/27.
name: holdfast

x-settings: &settings
  HOLDFAST_REDIS: redis+sentinel://:${REDIS_PASSWORD:?}@${NET:-172.28.0}.73,${NET:-172.28.0}.74,${NET:-172.28.0}.75/holdfast?sentinel_password=${REDIS_PASSWORD:?}
  HOLDFAST_KAFKA: ${NET:-172.28.0}.80:9092
  HOLDFAST_SWITCH: esl://:${ESL_PASSWORD:?}@${NET:-172.28.0}.21:8021,esl://:${ESL_PASSWORD:?}@${NET:-172.28.0}.22:8021
  HOLDFAST_ESL_ALLOW: ${NET:-172.28.0}.21,${NET:-172.28.0}.22

x-holdfast: &holdfast
  build: .
  command: [serve]
  restart: unless-stopped
  # Above HOLDFAST_DRAIN (20 s) and the 3 s for the last reports.
  stop_grace_period: 40s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  healthcheck:
    test: [CMD-SHELL, 'wget -q -O /dev/null "http://$$HOLDFAST_HTTP_LISTEN/readyz"']
    interval: 5s
    start_period: 30s

x-switch-settings: &switch-settings
  FS_PROXY: ${NET:-172.28.0}.10:5060
  FS_SIP_ALLOW: ${NET:-172.28.0}.10/32
  FS_ESL_ALLOW: ${NET:-172.28.0}.32/27
  FS_ESL_PASSWORD: ${ESL_PASSWORD:?}

x-switch: &switch
  image: ${FREESWITCH_IMAGE:?name an image with freeswitch on its PATH, since FreeSWITCH publishes none}
  entrypoint: [freeswitch, -nf, -nc, -nonat, -nosql, -np, -conf, /conf, -log, /state, -db, /state, -run, /state]
  init: true
  restart: unless-stopped
  # The switch sets no timeout on connecting to a node. This makes it seconds, not minutes.
  sysctls: {net.ipv4.tcp_syn_retries: 1}
  depends_on: {dialplan: {condition: service_completed_successfully}}
  volumes:
    - ./deploy/freeswitch/freeswitch.xml:/conf/freeswitch.xml:ro
    - ./deploy/freeswitch/sofia.xml:/conf/sofia.xml:ro
    - ./deploy/freeswitch/vars.xml:/conf/vars.xml:ro
    - dialplan:/conf/dialplan:ro
    - /state

x-redis: &redis
  image: redis:7.4-alpine
  user: redis
  entrypoint: [sh, /redis.sh]
  working_dir: /data
  restart: unless-stopped
  environment: {REDIS_PASSWORD: "${REDIS_PASSWORD:?}"}

services:
  opensips:
    image: ${OPENSIPS_IMAGE:?name an image of OpenSIPS 3.6 with opensips-auth-modules, which opensips/opensips:3.6 lacks}
    entrypoint: [sh, /opensips.sh, /proxy, /site]
    command: ["${NET:-172.28.0}.10:5060", "${NET:-172.28.0}.21:5080", "${NET:-172.28.0}.22:5080"]
    init: true
    restart: unless-stopped
    volumes: [./deploy/compose/opensips.sh:/opensips.sh:ro, ./deploy/opensips:/proxy:ro, opensips:/site]
    networks: {default: {ipv4_address: "${NET:-172.28.0}.10"}}
    ports: ["${PUBLISH_ON:-127.0.0.1}:5060:5060/udp"]

  dialplan:
    build: .
    entrypoint: [sh, -c, "holdfast dialplan > /var/lib/holdfast/holdfast.xml"]
    environment:
      HOLDFAST_NODES: ${NET:-172.28.0}.41:8084,${NET:-172.28.0}.42:8084
      HOLDFAST_NUMBERS: ${NUMBERS:-^5[0-9][0-9][0-9]$$}
    volumes: [dialplan:/var/lib/holdfast]
    network_mode: none

  switch-1:
    <<: *switch
    environment: {<<: *switch-settings, FS_SIP_IP: "${NET:-172.28.0}.21", FS_ESL_IP: "${NET:-172.28.0}.21"}
    networks: {default: {ipv4_address: "${NET:-172.28.0}.21"}}
  switch-2:
    <<: *switch
    environment: {<<: *switch-settings, FS_SIP_IP: "${NET:-172.28.0}.22", FS_ESL_IP: "${NET:-172.28.0}.22"}
    networks: {default: {ipv4_address: "${NET:-172.28.0}.22"}}

  node-1:
    <<: *holdfast
    environment: {<<: *settings, HOLDFAST_ROLES: esl, HOLDFAST_ESL_LISTEN: "${NET:-172.28.0}.41:8084", HOLDFAST_HTTP_LISTEN: "${NET:-172.28.0}.41:8080"}
    networks: {default: {ipv4_address: "${NET:-172.28.0}.41"}}
  node-2:
    <<: *holdfast
    environment: {<<: *settings, HOLDFAST_ROLES: esl, HOLDFAST_ESL_LISTEN: "${NET:-172.28.0}.42:8084", HOLDFAST_HTTP_LISTEN: "${NET:-172.28.0}.42:8080"}
    networks: {default: {ipv4_address: "${NET:-172.28.0}.42"}}

  worker-1:
    <<: *holdfast
    environment: {<<: *settings, HOLDFAST_ROLES: worker, HOLDFAST_HTTP_LISTEN: "${NET:-172.28.0}.51:8080"}
    networks: {default: {ipv4_address: "${NET:-172.28.0}.51"}}
  worker-2:
    <<: *holdfast
    environment: {<<: *settings, HOLDFAST_ROLES: worker, HOLDFAST_HTTP_LISTEN: "${NET:-172.28.0}.52:8080"}
    networks: {default: {ipv4_address: "${NET:-172.28.0}.52"}}

  api:
    <<: *holdfast
    environment:
      <<: *settings
      HOLDFAST_ROLES: api,analytics
      HOLDFAST_HTTP_LISTEN: ${NET:-172.28.0}.60:8080
      HOLDFAST_ADMIN_TOKEN: ${HOLDFAST_ADMIN_TOKEN:?}
      HOLDFAST_DATABASE: postgres://holdfast:${POSTGRES_PASSWORD:?}@${NET:-172.28.0}.90/holdfast
      HOLDFAST_CONFIG: /etc/holdfast/holdfast.yaml
    # A folder, since a mounted file does not follow an editor that replaces it.
    volumes: [./deploy/compose:/etc/holdfast:ro, api:/var/lib/holdfast]
    networks: {default: {ipv4_address: "${NET:-172.28.0}.60"}}
    ports: ["${PUBLISH_ON:-127.0.0.1}:8080:8080"]

  redis-1:
    <<: *redis
    command: [server, "${NET:-172.28.0}.71", "${NET:-172.28.0}.71"]
    volumes: [./deploy/compose/redis.sh:/redis.sh:ro, redis-1:/data]
    networks: {default: {ipv4_address: "${NET:-172.28.0}.71"}}
  redis-2:
    <<: *redis
    command: [server, "${NET:-172.28.0}.72", "${NET:-172.28.0}.71"]
    volumes: [./deploy/compose/redis.sh:/redis.sh:ro, redis-2:/data]
    networks: {default: {ipv4_address: "${NET:-172.28.0}.72"}}
  sentinel-1:
    <<: *redis
    command: [sentinel, "${NET:-172.28.0}.73", "${NET:-172.28.0}.71"]
    volumes: [./deploy/compose/redis.sh:/redis.sh:ro, sentinel-1:/data]
    networks: {default: {ipv4_address: "${NET:-172.28.0}.73"}}
  sentinel-2:
    <<: *redis
    command: [sentinel, "${NET:-172.28.0}.74", "${NET:-172.28.0}.71"]
    volumes: [./deploy/compose/redis.sh:/redis.sh:ro, sentinel-2:/data]
    networks: {default: {ipv4_address: "${NET:-172.28.0}.74"}}
  sentinel-3:
    <<: *redis
    command: [sentinel, "${NET:-172.28.0}.75", "${NET:-172.28.0}.71"]
    volumes: [./deploy/compose/redis.sh:/redis.sh:ro, sentinel-3:/data]
    networks: {default: {ipv4_address: "${NET:-172.28.0}.75"}}

  kafka:
    image: apache/kafka:4.2.1
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://${NET:-172.28.0}.80:9092,CONTROLLER://${NET:-172.28.0}.80:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://${NET:-172.28.0}.80:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@${NET:-172.28.0}.80:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: [kafka:/var/lib/kafka/data]
    networks: {default: {ipv4_address: "${NET:-172.28.0}.80"}}

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment: {POSTGRES_USER: holdfast, POSTGRES_PASSWORD: "${POSTGRES_PASSWORD:?}"}
    volumes: [postgres:/var/lib/postgresql/data]
    networks: {default: {ipv4_address: "${NET:-172.28.0}.90"}}

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes: [./deploy/prometheus:/etc/prometheus:ro, prometheus:/prometheus]
    # It has no login, so PUBLISH_ON does not move it.
    ports: ["127.0.0.1:9090:9090"]

networks:
  default:
    ipam:
      config: [{subnet: "${NET:-172.28.0}.0/24", ip_range: "${NET:-172.28.0}.128/25", gateway: "${NET:-172.28.0}.1"}]

volumes: {api: {}, dialplan: {}, kafka: {}, opensips: {}, postgres: {}, prometheus: {}, redis-1: {}, redis-2: {}, sentinel-1: {}, sentinel-2: {}, sentinel-3: {}}
