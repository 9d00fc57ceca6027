package demo

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net"
	"net/http"
	"time"

	"holdfast/plugin"
)

// openShop serves the site's own plug-in on loopback, and returns the configuration that names it.
// It holds nothing and does nothing, so unlike a real one it checks no signature.
func openShop() (*http.Server, string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, "", err
	}
	server := &http.Server{Handler: http.HandlerFunc(serveShop), ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // It ends when it is closed.
	secret := "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text()))
	return server, fmt.Sprintf("plugins:\n  - {name: orders, title: Orders, url: \"http://%s/\", secret: %q, actions: [remind]}\n", listener.Addr(), secret), nil
}

func serveShop(w http.ResponseWriter, r *http.Request) {
	var asked plugin.Request
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var answer any = plugin.Cards{Cards: ordersOf(asked.Contact.Customer)}
	if asked.Action != "" {
		answer = map[string]string{"message": "A real shop would now send a reminder for order " + asked.Value + "."}
	}
	_ = json.NewEncoder(w).Encode(answer) // Nobody is left to tell.
}

// ordersOf makes up an order, which is the same each time for one customer.
func ordersOf(customer string) []plugin.Card {
	if customer == "" {
		return []plugin.Card{}
	}
	n := int(crc32.ChecksumIEEE([]byte(customer)) % 60000)
	number, status := fmt.Sprint(40000+n), []string{"Awaiting payment", "In transit", "Awaiting payment", "Delivered"}[n%4]
	card := plugin.Card{Title: "Order " + number, Fields: []plugin.CardField{
		{Label: "Item", Value: []string{"Kettle", "Desk lamp", "Walking shoes"}[n%3]},
		{Label: "Total", Value: fmt.Sprintf("$%d.90", 19+n%70)},
		{Label: "Status", Value: status},
	}}
	if n%2 == 0 {
		card.Actions = []plugin.CardAction{{Action: "remind", Label: "Send a payment reminder", Value: number, Confirm: "The customer gets a text message."}}
	}
	return []plugin.Card{card}
}
