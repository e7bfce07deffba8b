// Package orders makes the benchmark's records: the same made-up orders on every run.
package orders

import (
	"math/rand/v2"
	"strconv"
	"time"
)

// One order in needleSpacing has the customer that the benchmark searches for. Every other order
// has an id of the same shape, so no rare letter gives the needle away.
const needleSpacing = 100_000

// Order mirrors the schemas in bench/schemas.
type Order struct {
	ID        string    `avro:"order_id"`
	Customer  Customer  `avro:"customer"`
	Status    string    `avro:"status"`
	Items     []Item    `avro:"items"`
	Amount    float64   `avro:"amount"`
	Currency  string    `avro:"currency"`
	Address   Address   `avro:"address"`
	Note      *string   `avro:"note"`
	CreatedAt time.Time `avro:"created_at"`
}

type Customer struct {
	ID      string `avro:"id"`
	Name    string `avro:"name"`
	Country string `avro:"country"`
}

type Item struct {
	SKU      string  `avro:"sku"`
	Quantity int32   `avro:"quantity"`
	Price    float64 `avro:"price"`
}

type Address struct {
	Street   string `avro:"street"`
	City     string `avro:"city"`
	Postcode string `avro:"postcode"`
}

type place struct{ city, country, currency string }

var (
	start    = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	statuses = []string{"PLACED", "PAID", "SHIPPED", "DELIVERED", "RETURNED"}
	given    = []string{"Mara", "Jonas", "Aiko", "Tomás", "Priya", "Liam", "Zoë", "Omar", "Ingrid", "Chen", "Lucia", "Kwame"}
	family   = []string{"Okafor", "Lindqvist", "Tanaka", "Moreau", "Novak", "Schmidt", "Haddad", "Silva", "Walsh", "Rossi"}
	streets  = []string{"Harbour Road", "Mill Lane", "Station Street", "Park Avenue", "Market Square", "Church Walk"}
	notes    = []string{"Leave with a neighbour", "Gift wrap, no invoice", "Call on arrival", "Ring the bell marked \"Studio\""}
	sources  = []string{"web", "ios", "android", "partner-api"}
	places   = []place{
		{"Hamburg", "DE", "EUR"}, {"Köln", "DE", "EUR"}, {"Lyon", "FR", "EUR"}, {"Leeds", "GB", "GBP"},
		{"Denver", "US", "USD"}, {"Boston", "US", "USD"}, {"Toronto", "CA", "CAD"}, {"Melbourne", "AU", "AUD"},
	}
)

// Generator yields orders one millisecond apart.
type Generator struct {
	needle string
	random *rand.Rand
	made   int
	order  Order
}

func NewGenerator(needle string) *Generator {
	return &Generator{needle: needle, random: rand.New(rand.NewPCG(1, 2))}
}

// Next returns an order that is valid until the next call.
func (g *Generator) Next() *Order {
	r, o := g.random, &g.order
	where := pick(r, places)
	*o = Order{
		ID:       "ORD-" + strconv.Itoa(1_000_000_000+g.made),
		Customer: Customer{g.customerID(), pick(r, given) + " " + pick(r, family), where.country},
		Status:   pick(r, statuses),
		Items:    o.Items[:0],
		Amount:   float64(1+r.IntN(500_000)) / 100,
		Currency: where.currency,
		Address: Address{
			strconv.Itoa(1+r.IntN(200)) + " " + pick(r, streets), where.city, digits(r, 10_000),
		},
		CreatedAt: start.Add(time.Duration(g.made) * time.Millisecond),
	}
	for range 1 + r.IntN(3) {
		o.Items = append(o.Items, Item{"SKU-" + digits(r, 10_000), 1 + r.Int32N(4), float64(99+r.IntN(40_000)) / 100})
	}
	if r.IntN(50) == 0 {
		o.Note = &notes[r.IntN(len(notes))]
	}
	g.made++
	return o
}

// Headers returns the values of a record's source and trace-id headers.
func (g *Generator) Headers() (source, trace []byte) {
	return []byte(pick(g.random, sources)), strconv.AppendUint(nil, g.random.Uint64()|1<<63, 16)
}

func (g *Generator) customerID() string {
	if g.made%needleSpacing == 777 {
		return g.needle
	}
	for {
		if id := "CUST-" + digits(g.random, 1_000_000); id != g.needle {
			return id
		}
	}
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// digits returns a number with as many digits as least, a power of ten.
func digits(r *rand.Rand, least int) string { return strconv.Itoa(least + r.IntN(9*least)) }
