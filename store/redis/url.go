package redis

import (
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
)

type topology int

const (
	single topology = iota
	sentinel
	cluster
)

// A location is a parsed URL.
type location struct {
	topology topology
	tls      bool
	addrs    []string
	db       int
	login    login

	master        string
	sentinelLogin login
}

type login struct{ user, password string }

// parseURL does not use url.Parse, which refuses a list of hosts and many
// passwords, and quotes the URL when it does. No error here quotes anything,
// since in a mistyped URL any part may be the password.
func parseURL(raw string) (location, error) {
	var at location
	scheme, rest, _ := strings.Cut(raw, "://")
	at.tls = strings.HasPrefix(scheme, "rediss")
	defaultPort := "6379"
	switch scheme {
	case "redis", "rediss":
	case "redis+sentinel", "rediss+sentinel":
		at.topology, defaultPort = sentinel, "26379"
	case "redis+cluster", "rediss+cluster":
		at.topology = cluster
	default:
		return at, errors.New("it must start with redis://, redis+sentinel:// or redis+cluster://, with rediss for TLS")
	}

	// The Sentinels' login comes off first, as it may hold an @ too.
	rest, query, hasQuery := strings.Cut(rest, "?sentinel_")
	var err error
	if hasQuery {
		if at.topology != sentinel {
			return at, errors.New("sentinel_ options need a redis+sentinel:// URL")
		}
		if at.sentinelLogin, err = parseSentinelLogin("sentinel_" + query); err != nil {
			return at, err
		}
	}
	if i := strings.LastIndex(rest, "@"); i >= 0 {
		if at.login, err = parseLogin(rest[:i]); err != nil {
			return at, err
		}
		rest = rest[i+1:]
	}
	if strings.Contains(rest, "?") {
		return at, errUnknownOption
	}
	hosts, path, _ := strings.Cut(rest, "/")
	for host := range strings.SplitSeq(hosts, ",") {
		addr, err := parseAddr(host, defaultPort)
		if err != nil {
			return at, err
		}
		at.addrs = append(at.addrs, addr)
	}
	if at.topology == single && len(at.addrs) > 1 {
		return at, errors.New("several hosts need redis+sentinel:// or redis+cluster://")
	}
	err = at.parsePath(path)
	return at, err
}

var (
	errUnknownOption = errors.New("the only options are sentinel_username and sentinel_password")
	errBadEscape     = errors.New("write a % in a user name or password as %25")
)

func parseLogin(userinfo string) (login, error) {
	user, password, ok := strings.Cut(userinfo, ":")
	if !ok {
		return login{}, errors.New("write the login as user:password@ or :password@")
	}
	user, userErr := url.PathUnescape(user)
	password, passwordErr := url.PathUnescape(password)
	if userErr != nil || passwordErr != nil {
		return login{}, errBadEscape
	}
	return login{user, password}, nil
}

func parseSentinelLogin(query string) (login, error) {
	var l login
	for option := range strings.SplitSeq(query, "&") {
		name, escaped, _ := strings.Cut(option, "=")
		value, err := url.PathUnescape(escaped) // QueryUnescape would turn a + into a space
		if err != nil {
			return l, errBadEscape
		}
		switch name {
		case "sentinel_username":
			l.user = value
		case "sentinel_password":
			l.password = value
		default:
			return l, errUnknownOption
		}
	}
	return l, nil
}

func parseAddr(hostPort, defaultPort string) (string, error) {
	if !strings.Contains(hostPort, ":") || strings.HasSuffix(hostPort, "]") {
		hostPort += ":" + defaultPort
	}
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil || host == "" {
		return "", errors.New("write each server as host or host:port")
	}
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return "", errors.New("a port must be a number from 1 to 65535")
	}
	return hostPort, nil
}

func (at *location) parsePath(path string) error {
	if at.topology == sentinel {
		at.master, path, _ = strings.Cut(path, "/")
		if at.master == "" {
			return errors.New("the master's name must follow the Sentinels, as in host:26379/mymaster")
		}
	}
	if path == "" {
		return nil
	}
	db, err := strconv.ParseUint(path, 10, 31)
	if err != nil {
		return errors.New("the database must be a number")
	}
	if at.topology == cluster && db != 0 {
		return errors.New("a Cluster has only database 0")
	}
	at.db = int(db)
	return nil
}
