#!/bin/sh
# Starts Redis or a Sentinel in the current folder: redis.sh server|sentinel ADDRESS FIRST_MASTER
set -eu
role=$1 address=$2 master=$3

case $REDIS_PASSWORD in
*[!A-Za-z0-9._~-]*)
	echo "REDIS_PASSWORD may hold only letters, digits and . _ ~ -" >&2
	exit 1
	;;
esac

settings() {
	echo "bind $address"
	echo "requirepass $REDIS_PASSWORD"
	if [ "$role" = sentinel ]; then
		echo "port 26379"
		echo "sentinel announce-ip $address"
		echo "sentinel monitor holdfast $master 6379 2"
		echo "sentinel auth-pass holdfast $REDIS_PASSWORD"
		echo "sentinel down-after-milliseconds holdfast 3000"
		echo "sentinel failover-timeout holdfast 10000"
		return
	fi
	echo "masterauth $REDIS_PASSWORD"
	echo "replica-announce-ip $address"
	echo "appendonly yes"
	echo "maxmemory-policy noeviction"
	[ "$address" = "$master" ] || echo "replicaof $master 6379"
}

# A failover is recorded in this file. Writing it again would bring back the first master.
if [ ! -f redis.conf ]; then
	(umask 077 && settings >redis.conf.new)
	mv redis.conf.new redis.conf
fi
[ "$role" = server ] || exec redis-server ./redis.conf --sentinel
exec redis-server ./redis.conf
