using System;
using System.Collections.Generic;
using System.Numerics;

namespace Starfall
{
    public enum Phase { Title, Playing, Paused, GameOver }

    /// <summary>The whole game, with no engine in it: show it the bats, step it, and draw what it holds.</summary>
    public sealed class Game
    {
        public const float StartRadius = 64;
        const float ResumeSeconds = 1, GameOverSeconds = 2.5f, LongestStep = 0.1f;

        readonly Random _random;
        float _wait;

        public Game(int seed)
        {
            _random = new Random(seed);
            Sky = NewSky();
        }

        public float Width { get; set; } = Sky.Height * 16 / 9;

        public List<Bat> Bats { get; } = new List<Bat>();

        public Queue<Happening> Happenings { get; } = new Queue<Happening>();

        public Phase Phase { get; private set; }

        public Sky Sky { get; private set; }

        public int Best { get; set; }

        /// <summary>The big star that a bat touches to begin.</summary>
        public Vector2 StartStar => new Vector2(Width / 2, 0.38f * Sky.Height);

        /// <summary>While a bat is being taught, reviewed or tried out, no round starts and one in play pauses.</summary>
        public bool IsOnHold { get; set; }

        public bool CanStart => !IsOnHold && (Phase == Phase.Title || (Phase == Phase.GameOver && _wait <= 0));

        public bool HasBat => Bats.Exists(bat => bat.IsPresent);

        public void Nova(Bat bat)
        {
            if (Phase == Phase.Playing) Sky.Nova(bat.Centre);
        }

        public void Step(float seconds)
        {
            seconds = Math.Min(seconds, LongestStep);  // A hitch slows the game down; it costs no life.
            Sky.Width = Width;
            _wait -= seconds;
            if (Phase == Phase.Playing || Phase == Phase.Paused)
            {
                if (IsOnHold || !HasBat) _wait = ResumeSeconds;
                Phase = _wait > 0 ? Phase.Paused : Phase.Playing;
            }
            if (Phase == Phase.Playing) Play(seconds);
            else foreach (Bat bat in Bats) Idle(bat, seconds);
        }

        void Play(float seconds)
        {
            Sky.Step(seconds);
            Best = Math.Max(Best, Sky.Score.Points);
            if (Sky.Score.Lives == 0) Enter(Phase.GameOver, GameOverSeconds, Happened.GameOver);
        }

        void Idle(Bat bat, float seconds)
        {
            bat.Step(seconds);
            if (!CanStart || !bat.Touches(StartStar, StartRadius, out _, out _)) return;
            Sky = NewSky();
            Enter(Phase.Playing, 0, Happened.Start);
        }

        void Enter(Phase phase, float wait, Happened what)
        {
            (Phase, _wait) = (phase, wait);
            Happenings.Enqueue(new Happening(what, StartStar));
        }

        Sky NewSky() => new Sky(Width, Bats, Happenings, _random);
    }
}
