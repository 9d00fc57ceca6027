package redis

// The site's own keys.
const (
	formatKey  = "holdfast:format"  // string: the format version
	tenantsKey = "holdfast:tenants" // set of names
)

// keys are one tenant's. They share a hash tag, so that a Cluster lets one
// script use them all. None has a TTL, so no volatile-* policy evicts them.
type keys struct {
	records string // hash: key to "VERSION VALUE"
	log     string // stream: SEQ-0 to id, prev, writes, events
	head    string // hash: seq and id of the newest entry, and the bytes ever logged
	marks   string // list: "SEQ BYTES", the bytes logged before some of the newest entries
	cursors string // hash: reader to "SEQ TIME ID", in microseconds
	leases  string // hash: name to "SINCE TTL HOLDER", in microseconds
	beats   string // hash: member to "TIME NOTE", in microseconds
}

func keysOf(tenant string) keys {
	prefix := "holdfast:{" + tenant + "}:"
	return keys{
		records: prefix + "records",
		log:     prefix + "log",
		head:    prefix + "head",
		marks:   prefix + "marks",
		cursors: prefix + "cursors",
		leases:  prefix + "leases",
		beats:   prefix + "beats",
	}
}
