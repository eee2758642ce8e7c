package main

import "github.com/ByteArena/box2d"

// A scene is the whole game. This file has no Laige code in it.
type scene struct {
	World    *box2d.B2World
	Dominoes []*box2d.B2Body
}

const dominoes = 28

func newScene() *scene {
	s := &scene{World: new(box2d.MakeB2World(box2d.MakeB2Vec2(0, -10)))}

	floor := box2d.MakeB2EdgeShape()
	floor.Set(box2d.MakeB2Vec2(-100, 0), box2d.MakeB2Vec2(100, 0))
	s.World.CreateBody(new(box2d.MakeB2BodyDef())).CreateFixture(&floor, 0)

	domino := box2d.MakeB2PolygonShape()
	domino.SetAsBox(0.125, 1)
	for i := range dominoes {
		s.Dominoes = append(s.Dominoes, s.addBody(&domino, float64(i)/2, 1))
	}

	ball := box2d.MakeB2CircleShape()
	ball.M_radius = 0.5
	s.addBody(&ball, -3, 2).SetLinearVelocity(box2d.MakeB2Vec2(12, 1))
	return s
}

func (s *scene) addBody(shape box2d.B2ShapeInterface, x, y float64) *box2d.B2Body {
	definition := box2d.MakeB2BodyDef()
	definition.Type = box2d.B2BodyType.B2_dynamicBody
	definition.Position.Set(x, y)
	body := s.World.CreateBody(&definition)
	body.CreateFixture(shape, 1)
	return body
}

// step runs one tick. The first byte of the input, if there is one, flicks a domino.
func (s *scene) step(input []byte) {
	if len(input) > 0 {
		s.Dominoes[int(input[0])%dominoes].ApplyLinearImpulseToCenter(box2d.MakeB2Vec2(0, 2), true)
	}
	s.World.Step(1.0/60, 8, 3)
}
