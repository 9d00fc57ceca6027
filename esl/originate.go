package esl

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"holdfast/routing"
)

// parkTimeout frees an agent who has answered, if nobody comes to bridge them.
// It outlasts the ten seconds that a caller may take to reach another node.
const parkTimeout = 15 * time.Second

// The switch leaves SIP's escapes in the names that it reads, adds none to those
// that it writes, and cuts a name at a double quote, however that is escaped.
var (
	fromSIPName = strings.NewReplacer(`\\`, `\`, `\"`, `"`)
	toSIPName   = strings.NewReplacer(`\`, `\\`, `"`, `'`)
)

// dialable says why an offer cannot go into a command. Offers come by Kafka too, so they are not taken on trust.
func dialable(offer routing.Offer) error {
	if !plainID.MatchString(offer.ID) || offer.Standby != "" && !plainID.MatchString(offer.Standby) {
		return fmt.Errorf("offer %.64q has no usable id", offer.ID)
	}
	return routing.CheckEndpoint(offer.Endpoint)
}

// originate returns the dial string that rings an offer's agent, showing a name and a number.
// The switch percent-decodes those as it writes them into SIP.
func originate(offer routing.Offer, name, number string, variables ...string) string {
	return "{" + strings.Join(append([]string{
		"origination_uuid=" + offer.ID,
		varOffer + "=" + offer.ID,
		fmt.Sprint("originate_timeout=", math.Ceil(offer.RingTimeout.Seconds())),
		fmt.Sprint("park_timeout=", parkTimeout.Seconds()),
		"ignore_early_media=true",
		"origination_caller_id_name=" + escape(toSIPName.Replace(cmp.Or(name, number))),
		"origination_caller_id_number=" + escape(number),
	}, variables...), ",") + "}" + offer.Endpoint
}

// legOf returns the channel of an offer's agent.
func legOf(offer routing.Offer) channel { return channel(cmp.Or(offer.Standby, offer.ID)) }

// record starts, stops, masks or unmasks a recording. With no path it does nothing.
func (ch channel) record(action, path string) string {
	if path == "" {
		return ""
	}
	folder := ""
	if !strings.HasPrefix(path, "/") { // The switch would start such a recording, and then not find it by that name.
		folder = api("global_getvar", "recordings_dir") + "/"
	}
	return api("uuid_record", string(ch), action, folder+api("url_decode", escape(path)))
}
