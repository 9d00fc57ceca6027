#!/bin/sh
# Starts the proxy, and keeps its phones and trunks: opensips.sh SOURCE FOLDER ADDRESS SWITCH...
set -eu
source=$1 folder=$2 address=$3
shift 3

[ -f "$folder/site.cfg" ] || "$source/site" "$folder" init "$address"
for switch; do
	"$source/site" "$folder" switch "$switch"
done
cp "$source/opensips.cfg" "$folder"
exec opensips -F -w "$folder" -f "$folder/opensips.cfg"
