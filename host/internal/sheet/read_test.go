package sheet

import (
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

var columns = []string{"customer_name", "amount"}

func values(t *Table) (all [][2]string) {
	for _, r := range t.Rows {
		all = append(all, [2]string{r.Cells[t.Columns["customer_name"]], r.Cells[t.Columns["amount"]]})
	}
	return all
}

func TestFilesAsSpreadsheetsSaveThem(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("customer_name\tamount\r\nMüller\t1,50\r\nLee\t2\r\n")
	for name, file := range map[string]string{
		"semicolons and a mark": "\uFEFFCustomer Name;AMOUNT\r\nMüller;1,50\r\nLee;2\r\n",
		"a separator line":      "sep=;\ncustomer-name;amount\nMüller;1,50\nLee;2",
		"titles and gaps":       "Invoices, March\n,,\n\n,Amount,Customer name,Note,\n,\"1,50\",Müller,x,\n,,,,\n,Amount,Customer name,Note\n, 2 , Lee\n\n",
		"old line ends":         "customer_name|amount\rMüller|1,50\rLee|2\r",
		"UTF-16":                wide,
	} {
		table, err := Read([]byte(file), columns)
		if err != nil || fmt.Sprint(values(table)) != "[[Müller 1,50] [Lee 2]]" {
			t.Errorf("%s: got %+v, %v", name, table, err)
		}
	}
}

func TestAmbiguousFilesAreRefusedWithTheCause(t *testing.T) {
	for file, want := range map[string]string{
		"":                                       "no column customer_name",
		"customer;amount\na;1":                   `no column customer_name; its heading is "customer, amount"`,
		"customer_name,amount,Amount\na,1,2":     "two columns named amount",
		"customer_name,amount\na,1\nb,1,50":      "line 3 has 3 values",
		"customer_name,amount\n\"a,1\nb,2":       "line 2",
		"customer_name,amount\nM\xfcller,1":      "not UTF-8",
		"PK\x03\x04customer_name,amount\na,1\n ": "not CSV",
	} {
		if _, err := Read([]byte(file), columns); !fault.Is(err, fault.InvalidArgument) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func TestAnyValueSurvivesAnySeparator(t *testing.T) {
	cell := rapid.StringMatching("[a-zé0-9\"][a-z ,;|\t\n\"']{0,8}[a-z\"]")
	rapid.Check(t, func(t *rapid.T) {
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.Comma, w.UseCRLF = rapid.SampledFrom([]rune(",;\t|")).Draw(t, "comma"), rapid.Bool().Draw(t, "crlf")
		records, want := [][]string{columns}, [][2]string(nil)
		for range rapid.IntRange(1, 4).Draw(t, "rows") {
			row := [2]string{cell.Draw(t, "name"), cell.Draw(t, "amount")}
			records, want = append(records, row[:]), append(want, row)
		}
		_ = w.WriteAll(records)
		if table, err := Read([]byte(file.String()), columns); err != nil || fmt.Sprintf("%q", values(table)) != fmt.Sprintf("%q", want) {
			t.Fatalf("%q gave %+v, %v", file.String(), table, err)
		}
	})
}
