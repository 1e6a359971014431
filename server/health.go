package server

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"frost/engine"
	"frost/photo"
)

type healthReply struct {
	Status string `json:"status"`
	engine.Description
	Limits struct {
		Limits
		PhotoPixels int `json:"photo_pixels"`
	} `json:"limits"`
}

func (s *Server) health(c echo.Context) error {
	reply := healthReply{Status: "ok", Description: s.config.Backend.Describe()}
	reply.Limits.Limits = s.config.Limits
	reply.Limits.PhotoPixels = photo.MaxPixels
	return c.JSON(http.StatusOK, reply)
}
