package webhook

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

var (
	errNotPublic = errors.New("the address is private or the cluster's own, and --webhook-allow does not list it")
	errPlain     = errors.New("events hold callers' numbers, so use https, or list the address in --webhook-allow")
)

// globalIPv6 leaves out the prefixes that embed an IPv4 address for NAT64, among others.
var globalIPv6 = netip.MustParsePrefix("2000::/3")

// special is what netip takes for global and public, and yet leads inside a network.
var special = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),    // carriers' NAT, and some clouds' pods and metadata
	netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("2001::/32"), // Teredo
	netip.MustParsePrefix("2002::/16"), // 6to4
}

// A reach says where hooks may be sent. A tenant's admin chooses the URL, and is not the cluster's.
type reach struct {
	// allowed is what the operator has opened.
	allowed []netip.Prefix
	// own lists this machine's addresses.
	own func() ([]net.Addr, error)
}

func (r reach) checkAddress(addr netip.Addr, secure bool) error {
	addr = addr.Unmap().WithZone("")
	within := func(prefixes ...netip.Prefix) bool {
		return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Contains(addr) })
	}
	switch {
	case within(r.allowed...):
		return nil
	case !addr.IsGlobalUnicast(), addr.IsPrivate(), addr.Is6() && !within(globalIPv6), within(special...):
		return errNotPublic
	case !secure:
		return errPlain
	}
	own, err := r.own()
	if err != nil {
		return fmt.Errorf("cannot tell it from this machine's own addresses: %w", err)
	}
	if slices.ContainsFunc(own, func(a net.Addr) bool { return strings.HasPrefix(a.String(), addr.String()+"/") }) {
		return errNotPublic
	}
	return nil
}

// checkURL refuses what can be told without a look-up. A name is judged by each address that is dialled for it.
func (r reach) checkURL(text string) error {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" {
		return errors.New("write it as https://HOST/PATH")
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return errors.New("the port must be from 1 to 65535")
	}
	if u.User != nil {
		return errors.New("leave out the user and password: the signature proves the sender")
	}
	host, secure := u.Hostname(), u.Scheme == "https"
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		return r.checkAddress(addr, secure)
	}
	if !secure && len(r.allowed) == 0 {
		return errPlain
	}
	return nil
}
