using System;
using System.Collections.Generic;
using System.Numerics;

namespace Starfall
{
    /// <summary>
    /// One round's stars and lanterns. The field is <see cref="Height"/> units high, y up from the bottom left.
    /// </summary>
    public sealed class Sky
    {
        public const float Height = 720;
        const float Gravity = 380, TopSpeed = 1500, WallBounce = 0.8f, BatBounce = 0.75f, LeastLaunch = 620;
        const float LeastLift = 420, SmashSpeed = 1000, NovaSpeed = 1100, LongestLull = 0.3f;
        const float LeastSwing = 180, DullBounce = 0.3f;
        const float AimAssist = 0.6f, AimShare = 0.75f, HomingGain = 5, HomingAcceleration = 900;
        const float ChainReach = 170, ChainSeconds = 0.15f, ReturnSeconds = 1.2f, Margin = 80;
        const int LanternCount = 5, MostSubsteps = 200;

        readonly List<Bat> _bats;
        readonly Queue<Happening> _happenings;
        readonly Random _random;
        float _untilDrop = LongestLull;

        public Sky(float width, List<Bat> bats, Queue<Happening> happenings, Random random)
        {
            (Width, _bats, _happenings, _random) = (width, bats, happenings, random);
            for (int i = 0; i < LanternCount; i++) Lanterns.Add(Hang(new Lantern()));
        }

        public float Width { get; set; }

        public Score Score { get; } = new Score();

        public List<Star> Stars { get; } = new List<Star>();

        public List<Lantern> Lanterns { get; } = new List<Lantern>();

        public void Step(float seconds)
        {
            // So short that no star and bat come closer by a star's radius in one: nothing tunnels.
            float speed = TopSpeed;
            foreach (Bat bat in _bats) speed = Math.Max(speed, TopSpeed + bat.SweepSpeed);
            int substeps = (int)Math.Min(speed * seconds / Star.Radius + 1, MostSubsteps);
            for (int i = 0; i < substeps && Score.Lives > 0; i++) Substep(seconds / substeps);
        }

        /// <summary>If it is charged and a star is falling, lights each and sends it at its nearest lantern.</summary>
        public void Nova(Vector2 from)
        {
            if (!Stars.Exists(star => star.Warning <= 0) || !Score.TrySpendCharge()) return;
            Tell(Happened.Nova, from);
            foreach (Star star in Stars)
            {
                if (star.Warning > 0) continue;
                Vector2 nearest = Vector2.UnitY * 1e4f;
                foreach (Lantern lantern in Lanterns)
                {
                    Vector2 way = lantern.Position - star.Position;
                    if (lantern.IsUp && way != Vector2.Zero && way.Length() < nearest.Length()) nearest = way;
                }
                (star.IsLit, star.Burn) = (true, float.PositiveInfinity);
                star.Velocity = Vector2.Normalize(nearest) * NovaSpeed;
            }
        }

        void Substep(float seconds)
        {
            foreach (Bat bat in _bats) bat.Step(seconds);
            foreach (Lantern lantern in Lanterns) Drift(lantern, seconds);
            _untilDrop = (Stars.Count > 0 ? _untilDrop : Math.Min(_untilDrop, LongestLull)) - seconds;
            if (_untilDrop <= 0 && Stars.Count < Score.MostStars) Drop();
            for (int i = Stars.Count - 1; i >= 0; i--)
                if (!Fly(Stars[i], seconds)) Stars.RemoveAt(i);
        }

        void Drop()
        {
            List<Bat> present = _bats.FindAll(bat => bat.IsPresent);
            float near = present.Count > 0 ? present[_random.Next(present.Count)].Centre.X : Width / 2;
            float x = Inside(near + Between(-Score.DropSpread, Score.DropSpread), Margin);
            Stars.Add(new Star { Position = new Vector2(x, Height - Star.Radius), Warning = Star.WarningSeconds });
            _untilDrop = Score.DropSeconds;
        }

        // False once the star is gone.
        bool Fly(Star star, float seconds)
        {
            star.Warning -= seconds;
            if (star.Warning > 0) return true;
            star.SinceHit += seconds;
            star.Burn -= seconds;
            if (!star.IsLit) Home(star, seconds);
            star.Velocity.Y -= Gravity * seconds;
            star.Position += star.Velocity * seconds;

            var inside = new Vector2(Inside(star.Position.X, Star.Radius),
                Math.Min(star.Position.Y, Height - Star.Radius));
            if ((star.Position.X - inside.X) * star.Velocity.X > 0) star.Velocity.X *= -WallBounce;
            if ((star.Position.Y - inside.Y) * star.Velocity.Y > 0) star.Velocity.Y *= -WallBounce;
            star.Position = inside;
            foreach (Bat bat in _bats) Strike(star, bat);
            star.Velocity *= TopSpeed / Math.Max(star.Velocity.Length(), TopSpeed);

            foreach (Lantern lantern in Lanterns)
            {
                float distance = Vector2.Distance(star.Position, lantern.Position);
                if (!star.IsLit || !lantern.IsUp || distance > Star.Radius + Score.LanternRadius) continue;
                bool isSmash = star.Velocity.Length() > SmashSpeed;
                Pop(lantern, isSmash ? Happened.Smash : Happened.Pop);
                if (!isSmash) return false;
            }
            if (star.Position.Y > -Star.Radius && star.Burn > 0) return true;
            Score.Miss();
            Tell(Happened.Miss, star.Position);
            return false;
        }

        // It sidles towards the nearest bat below it.
        void Home(Star star, float seconds)
        {
            float gap = float.MaxValue;
            foreach (Bat bat in _bats)
            {
                Vector2 way = bat.Centre - star.Position;
                if (bat.IsPresent && way.Y < 0 && Math.Abs(way.X) < Math.Abs(gap)) gap = way.X;
            }
            float limit = Score.HomingSpeed, change = HomingAcceleration * seconds;
            float wanted = gap < float.MaxValue ? Math.Clamp(HomingGain * gap, -limit, limit) : 0;
            star.Velocity.X += Math.Clamp(wanted - star.Velocity.X, -change, change);
        }

        void Strike(Star star, Bat bat)
        {
            if (!bat.Touches(star.Position, Star.Radius, out Vector2 normal, out float depth)) return;
            star.Position += normal * depth;
            float closing = Vector2.Dot(bat.VelocityAt(star.Position) - star.Velocity, normal);
            if (closing <= 0) return;
            if (bat.VelocityAt(star.Position).Length() < LeastSwing)
            {
                // A bat that has not swung only stops the star, which then burns out.
                star.Velocity += (1 + DullBounce) * closing * normal;
                (star.IsLit, star.Burn) = (false, Math.Min(star.Burn, Star.BurnSeconds));
                return;
            }
            star.Velocity += (1 + BatBounce) * closing * normal;
            star.Velocity += Math.Max(LeastLaunch - Vector2.Dot(star.Velocity, normal), 0) * normal;
            if (normal.Y > -0.3f) star.Velocity.Y = Math.Max(star.Velocity.Y, LeastLift);  // Unless struck from above.
            Assist(star);
            // One blow, however many substeps it lasts.
            if (star.SinceHit > 0.15f) Tell(Happened.Hit, star.Position - normal * Star.Radius);
            (star.IsLit, star.SinceHit, star.Burn) = (true, 0, float.PositiveInfinity);
        }

        // A launch that nearly points at a lantern is turned most of the way towards it.
        void Assist(Star star)
        {
            float least = AimAssist;
            foreach (Lantern lantern in Lanterns)
            {
                Vector2 way = lantern.Position - star.Position, v = star.Velocity;
                float angle = MathF.Atan2(v.X * way.Y - v.Y * way.X, Vector2.Dot(v, way));
                if (lantern.IsUp && Math.Abs(angle) < Math.Abs(least)) least = angle;
            }
            if (least != AimAssist) star.Velocity = Bat.Turned(star.Velocity, least * AimShare);
        }

        void Drift(Lantern lantern, float seconds)
        {
            if (!lantern.IsUp)
            {
                lantern.Away -= seconds;
                if (lantern.IsUp) Hang(lantern);
                return;
            }
            float x = lantern.Position.X += lantern.Heading * Score.LanternSpeed * seconds;
            if (x != Inside(x, Margin)) lantern.Heading = Math.Sign(Width / 2 - x);
            if (lantern.Fuse > 0 && (lantern.Fuse -= seconds) <= 0) Pop(lantern, Happened.Chain);
        }

        void Pop(Lantern lantern, Happened how)
        {
            (lantern.Away, lantern.Fuse) = (ReturnSeconds, 0);
            bool isNewLevel = Score.Pop(how == Happened.Smash);
            Tell(how, lantern.Position);
            if (isNewLevel) Tell(Happened.Level, new Vector2(Width / 2, Height / 2));
            foreach (Lantern other in Lanterns)
                if (other.IsUp && other.Fuse <= 0 && Vector2.Distance(other.Position, lantern.Position) < ChainReach)
                    other.Fuse = ChainSeconds;
        }

        // At the roomiest of a few random places.
        Lantern Hang(Lantern lantern)
        {
            float most = -1;
            for (int attempt = 0; attempt < 6; attempt++)
            {
                var place = new Vector2(Between(Margin, Width - Margin), Height - Between(130, 290));
                float room = float.MaxValue;
                foreach (Lantern other in Lanterns)
                    if (other != lantern) room = Math.Min(room, Vector2.Distance(place, other.Position));
                if (room > most) (most, lantern.Position) = (room, place);
            }
            lantern.Heading = Between(0.5f, 1) * (_random.Next(2) * 2 - 1);
            return lantern;
        }

        void Tell(Happened what, Vector2 where) => _happenings.Enqueue(new Happening(what, where));

        float Inside(float x, float margin) => Math.Max(Math.Min(x, Width - margin), margin);

        float Between(float low, float high) => low + (high - low) * (float)_random.NextDouble();
    }
}
