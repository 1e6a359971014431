package server

import (
	"encoding/csv"
	"fmt"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"frost/internal/spreadsheet"
	"frost/server/store"
)

// listJobsAsCSV writes the same page as listJobs, for a spreadsheet.
func (s *Server) listJobsAsCSV(c echo.Context) error {
	found, next, err := s.findJobs(c)
	if err != nil {
		return err
	}
	if next != nil {
		query := c.QueryParams()
		query.Set("after", *next)
		c.Response().Header().Set("Link", fmt.Sprintf(`<?%s>; rel="next"`, query.Encode()))
	}
	rows := [][]string{{"id", "kind", "name", "dataset", "model", "status", "step", "created_at", "finished_at", "error", "config", "result"}}
	for _, job := range found {
		rows = append(rows, []string{
			job.ID, string(job.Kind), spreadsheet.Text(job.Name), job.Dataset, spreadsheet.Text(job.Model), string(job.Status), strconv.Itoa(job.Step),
			timeCell(job.Created), timeCell(job.Finished), spreadsheet.Text(job.Error), string(marshal(job.Config)), string(job.Result),
		})
	}
	attach(c, "text/csv; charset=utf-8", "jobs.csv")
	return csv.NewWriter(c.Response()).WriteAll(rows)
}

func timeCell(t store.Time) string {
	if t == 0 {
		return ""
	}
	return time.UnixMilli(int64(t)).UTC().Format(time.RFC3339)
}
