using System;
using System.Collections.Generic;
using Arbridge;
using UnityEngine;
using Numerics = System.Numerics;

namespace Starfall
{
    /// <summary>How the game looks.</summary>
    internal sealed class Painter : IDisposable
    {
        public static readonly Color Gold = new Color(1, 0.8f, 0.3f), Ice = new Color(0.55f, 0.8f, 1);
        static readonly Color Mint = new Color(0.4f, 1, 0.8f), Ember = new Color(1, 0.3f, 0.2f);
        static readonly Color[] Papers =
            { new Color(1, 0.4f, 0.25f), new Color(1, 0.35f, 0.6f), new Color(1, 0.65f, 0.2f) };

        struct Spark
        {
            public Vector2 Position, Velocity;
            public Color Colour;
            public float Age, Life, Size;
            public bool IsRing;
        }

        readonly Glows _glows;
        readonly List<Spark> _sparks = new List<Spark>();
        readonly System.Random _random = new System.Random();
        float _time;

        public Painter(GameObject holder) => _glows = new Glows(holder);

        public void Celebrate(Happening happening)
        {
            (int sparks, float reach, Color colour) = happening.What switch
            {
                Happened.Hit => (10, 60, Mint),
                Happened.Pop or Happened.Chain => (36, 170, Papers[0]),
                Happened.Smash or Happened.Start => (60, 280, Gold),
                Happened.Miss => (24, 200, Ember),
                Happened.Nova => (80, 1400, Ice),
                _ => (0, 800, Gold),
            };
            Vector2 at = ToUnity(happening.Where);
            float life = 0.3f + reach / 2500;
            _sparks.Add(new Spark { Position = at, Colour = colour, Life = life, Size = reach, IsRing = true });
            for (int i = 0; i < sparks; i++)
            {
                Vector2 velocity = Glows.Towards(Chance()) * (80 + 420 * Chance());
                life = 0.4f + 0.6f * Chance();
                _sparks.Add(new Spark { Position = at, Velocity = velocity, Colour = colour, Life = life, Size = 16 });
            }
        }

        public void Paint(Game game, ARBridge bridge, float seconds)
        {
            _time += seconds;
            for (int i = 0; i < bridge.Objects.Count; i++)
                PaintOutline(bridge.Objects[i], Sky.Height / bridge.Lens.Height);
            if (game.CanStart)
                PaintStar(ToUnity(game.StartStar), Game.StartRadius * (1 + 0.06f * Mathf.Sin(3 * _time)), Gold);
            if (bridge.Teaching == null && game.Phase is Phase.Playing or Phase.Paused) PaintRound(game.Sky);
            PaintSparks(seconds);
            _glows.Flush();
        }

        public void Dispose() => _glows.Dispose();

        void PaintOutline(ARBridgeObject bat, float scale)
        {
            IReadOnlyList<Vector2> outline = bat.Outline;
            for (int i = 0, previous = outline.Count - 1; bat.IsTracked && i < outline.Count; previous = i++)
                _glows.Line(outline[previous] * scale, outline[i] * scale, 8,
                    Faded(Mint, bat.State == Presence.Tracked ? 0.9f : 0.4f));
        }

        void PaintRound(Sky sky)
        {
            for (int i = 0; i < sky.Lanterns.Count; i++)
                if (sky.Lanterns[i].IsUp)
                    PaintLantern(sky.Lanterns[i], sky.Score.LanternRadius, Papers[i % Papers.Length]);
            foreach (Star star in sky.Stars)
            {
                Vector2 at = ToUnity(star.Position), trail = ToUnity(star.Velocity) * -0.012f;
                Color colour = star.IsLit ? Gold : Ice;
                for (int i = 1; i <= 10 && star.Warning <= 0; i++)
                    _glows.Spot(at + trail * i, 34 - 2 * i, Faded(colour, 0.55f - 0.05f * i));
                float size = Mathf.Min(0.4f + star.Burn / Star.BurnSeconds, 1.2f);
                if (star.Warning <= 0) PaintStar(at, Star.Radius * size, colour);
                else _glows.Oval(at, 14 + 50 * star.Warning, 14 + 50 * star.Warning, 5, Faded(Ice, 1 - star.Warning));
            }
            for (int life = 0; life < Score.MostLives; life++)
                _glows.Star(new Vector2(34 + 36 * life, 32), 15, 0, Faded(Gold, life < sky.Score.Lives ? 1 : 0.15f));
        }

        void PaintLantern(Lantern lantern, float radius, Color paper)
        {
            Vector2 at = ToUnity(lantern.Position), up = new Vector2(0, 0.9f * radius),
                cap = new Vector2(0.35f * radius, 0);
            float flicker = lantern.Fuse > 0 ? 1 : 0.8f + 0.1f * Mathf.Sin(7 * _time + at.y);
            _glows.Spot(at, 2.4f * radius, Faded(paper, flicker));
            _glows.Spot(at, radius, Faded(Gold, flicker));
            for (int rib = 1; rib <= 3; rib++)
                _glows.Oval(at, radius * Mathf.Sin(rib * Mathf.PI / 6.4f), up.y, 2 + rib, Faded(paper, 0.3f * rib));
            _glows.Line(at + up - cap, at + up + cap, 8, Gold);
            _glows.Line(at - up - cap, at - up + cap, 8, Gold);
            _glows.Line(at - up, at - up * 1.55f + new Vector2(4 * Mathf.Sin(2 * _time + at.y), 0), 4, paper);
        }

        void PaintStar(Vector2 at, float radius, Color colour)
        {
            _glows.Spot(at, 3 * radius, Faded(colour, 0.7f));
            _glows.Star(at, radius, 0.1f * _time, colour);
        }

        void PaintSparks(float seconds)
        {
            for (int i = _sparks.Count - 1; i >= 0; i--)
            {
                Spark spark = _sparks[i];
                spark.Age += seconds;
                spark.Position += spark.Velocity * seconds;
                if (!spark.IsRing)
                    spark.Velocity += (new Vector2(0, -300) - spark.Velocity * 2) * Mathf.Min(seconds, 0.1f);
                _sparks[i] = spark;
                float left = 1 - spark.Age / spark.Life, radius = spark.Size * (1 - left * left);
                if (left <= 0) _sparks.RemoveAt(i);
                else if (spark.IsRing) _glows.Oval(spark.Position, radius, radius, 10, Faded(spark.Colour, left));
                else _glows.Spot(spark.Position, spark.Size * (0.4f + left), Faded(spark.Colour, 2 * left));
            }
        }

        float Chance() => (float)_random.NextDouble();

        static Color Faded(Color colour, float alpha) => new Color(colour.r, colour.g, colour.b, Mathf.Min(alpha, 1));

        static Vector2 ToUnity(Numerics.Vector2 v) => new Vector2(v.X, v.Y);
    }
}
