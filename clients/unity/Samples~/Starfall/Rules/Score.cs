using System;

namespace Starfall
{
    /// <summary>Points, lives and how hard the game has become.</summary>
    public sealed class Score
    {
        public const int MostLives = 5, PopsForNova = 5;

        int _pops;

        public int Points { get; private set; }

        public int Lives { get; private set; } = MostLives;

        /// <summary>Pops since the last miss.</summary>
        public int Streak { get; private set; }

        public int Charge { get; private set; } = PopsForNova;

        public int Multiplier => Math.Min(1 + Streak / 3, 5);

        public int Level => 1 + _pops / 6;

        public float LanternRadius => Math.Max(48 - 2 * Level, 32);

        internal float LanternSpeed => 20 + 10 * Level;

        internal float DropSeconds => Math.Max(3 - 0.25f * (Level - 1), 1);

        internal float DropSpread => Math.Min(120 + 60 * Level, 520);

        /// <summary>How fast a star that has not been batted may sidle towards a bat: a help for beginners.</summary>
        internal float HomingSpeed => Math.Max(400 - 130 * Level, 0);

        internal int MostStars => Math.Min(1 + Level, 6);

        /// <summary>True if it began a new level.</summary>
        internal bool Pop(bool isSmash)
        {
            int level = Level;
            Points += 100 * Multiplier * (isSmash ? 2 : 1);
            (_pops, Streak, Charge) = (_pops + 1, Streak + 1, Math.Min(Charge + 1, PopsForNova));
            if (Level > level) Lives = Math.Min(Lives + 1, MostLives);
            return Level > level;
        }

        internal void Miss() => (Lives, Streak) = (Math.Max(Lives - 1, 0), 0);

        internal bool TrySpendCharge()
        {
            if (Charge < PopsForNova) return false;
            Charge = 0;
            return true;
        }
    }
}
