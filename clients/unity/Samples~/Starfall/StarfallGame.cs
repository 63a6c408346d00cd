using System.Collections.Generic;
using Arbridge;
using UnityEngine;
using Numerics = System.Numerics;

namespace Starfall
{
    /// <summary>
    /// Builds the whole scene, and hands what arbridge sees to the rules. Add it to an empty GameObject.
    /// </summary>
    [RequireComponent(typeof(ARBridge))]
    public sealed class StarfallGame : MonoBehaviour
    {
        const string BatName = "bat", BestKey = "Starfall.Best";

        readonly List<ARBridgeMask> _cutOuts = new List<ARBridgeMask>();
        readonly List<ARBridgeObject> _holders = new List<ARBridgeObject>();  // Of the bats, in their order.
        readonly List<Numerics.Vector2> _outline = new List<Numerics.Vector2>();
        readonly Probation _probation = new Probation();
        readonly Hud _hud = new Hud();
        ARBridge _bridge;
        ARBridgeTeachOverlay _teacher;
        GameObject _stage;
        Camera _camera;
        Painter _painter;
        Chimes _chimes;
        bool _wasTeaching;

        public Game Game { get; private set; }

        void OnEnable()
        {
            Game = new Game(System.Environment.TickCount) { Best = PlayerPrefs.GetInt(BestKey) };
            _holders.Clear();
            _cutOuts.Clear();
            useGUILayout = false;
            _bridge = GetComponent<ARBridge>();
            _bridge.StateReceived += SeeBats;
            _bridge.Disconnected += HideBats;
            _bridge.ButtonPressed += Press;
            BuildStage();
        }

        void OnDisable()
        {
            _bridge.StateReceived -= SeeBats;
            _bridge.Disconnected -= HideBats;
            _bridge.ButtonPressed -= Press;
            SaveBest();
            _painter.Dispose();
            _chimes.Dispose();
            Destroy(_stage);
        }

        void Update()
        {
            _bridge.Ask(Extras.Outlines);
            Teach();
            Frame();
            Game.Step(Time.deltaTime);
            while (Game.Happenings.TryDequeue(out Happening happening))
            {
                _painter.Celebrate(happening);
                _chimes.Play(happening.What, Game.Sky.Score.Streak);
                if (happening.What == Happened.GameOver) SaveBest();
            }
            _painter.Paint(Game, _bridge, Time.deltaTime);
        }

        void OnGUI()
        {
            if (Event.current.type == EventType.Repaint && _teacher.Step == TeachStep.Idle) _hud.Draw(Game, _bridge);
        }

        void SeeBats()
        {
            IReadOnlyList<ARBridgeObject> objects = _bridge.Objects;
            while (Game.Bats.Count < objects.Count) AddBat();
            for (int i = 0; i < Game.Bats.Count; i++)
            {
                ARBridgeObject holder = i < objects.Count ? objects[i] : null;
                if (holder != _holders[i]) Game.Bats[i].Hide();
                _holders[i] = holder;
                _cutOuts[i].enabled = holder != null;
                if (holder == null) continue;
                _cutOuts[i].objectName = holder.Name;

                // Everything here lies over the picture, so it uses the picture's outline, not the extrapolated pose.
                float scale = Sky.Height / _bridge.Lens.Height;
                _outline.Clear();
                for (int at = 0; holder.IsTracked && at < holder.Outline.Count; at++)
                    _outline.Add(new Numerics.Vector2(holder.Outline[at].x, holder.Outline[at].y) * scale);
                Game.Bats[i].See(_outline, _bridge.CaptureTime, holder.Finds, holder.Angle / Mathf.Rad2Deg);
            }
        }

        void HideBats()
        {
            foreach (Bat bat in Game.Bats) bat.Hide();
        }

        void Press(ARBridgeObject holder, ObjectButton button)
        {
            if (button is ObjectButton.Push or ObjectButton.Shake && BatOf(holder) is Bat bat) Game.Nova(bat);
        }

        void Teach()
        {
            if (_teacher.IsTeaching || _bridge.Sequence == 0) _probation.End();
            else if (_wasTeaching) _probation.Begin();
            _wasTeaching = _teacher.IsTeaching;
            ARBridgeObject taught = _bridge.Find(BatName);
            bool isOnTrial = taught != null && _probation.IsOn;
            bool isShowing = _teacher.Step != TeachStep.Idle;  // The ring, the review or the turn.
            bool wasTheWall = isOnTrial && !isShowing && _probation.HasFailed(BatOf(taught), Time.unscaledDeltaTime);
            if (wasTheWall || Keys.AsksToTeach(Hud.TeachButton)) _teacher.Teach();
            // The ring lies over the start star, which whatever is in it would otherwise touch at once.
            Game.IsOnHold = isOnTrial || _teacher.IsTeaching || isShowing;
        }

        // Saved outright, because a phone's game is killed rather than quit.
        void SaveBest()
        {
            PlayerPrefs.SetInt(BestKey, Game.Best);
            PlayerPrefs.Save();
        }

        // Sizes the camera so that one unit of the world is one of the field, and the picture covers the field.
        void Frame()
        {
            Lens lens = _bridge.Lens;
            if (lens.IsKnown) Game.Width = Sky.Height * lens.Width / lens.Height;
            _camera.orthographicSize = Mathf.Max(Sky.Height, Game.Width / _camera.aspect) / 2;
            _camera.transform.position = new Vector3(Game.Width / 2, Sky.Height / 2, -10);
        }

        Bat BatOf(ARBridgeObject holder) => _holders.IndexOf(holder) is int index and >= 0 ? Game.Bats[index] : null;

        void AddBat()
        {
            var cutOut = _stage.AddComponent<ARBridgeMask>();
            (cutOut.bridge, cutOut.showPicture, cutOut.tint) = (_bridge, true, Color.white);
            _cutOuts.Add(cutOut);
            _holders.Add(null);
            Game.Bats.Add(new Bat());
        }

        void BuildStage()
        {
            _stage = new GameObject("Starfall stage");
            var eye = new GameObject("Starfall camera");
            eye.transform.SetParent(_stage.transform, false);
            if (Camera.main == null) eye.AddComponent<AudioListener>();
            _camera = eye.AddComponent<Camera>();
            (_camera.orthographic, _camera.depth, _camera.farClipPlane) = (true, 10, 100);
            (_camera.clearFlags, _camera.backgroundColor) =
                (CameraClearFlags.SolidColor, new Color(0.02f, 0.03f, 0.08f));
            Frame();

            var view = eye.AddComponent<ARBridgeCamera>();
            (view.bridge, view.fit) = (_bridge, PictureFit.Fit);
            var background = eye.AddComponent<ARBridgeBackground>();
            (background.bridge, background.tint) = (_bridge, new Color(0.26f, 0.31f, 0.52f));
            _teacher = _stage.AddComponent<ARBridgeTeachOverlay>();
            (_teacher.bridge, _teacher.objectName) = (_bridge, BatName);
            _teacher.prompt = "Hold anything in the ring: it will be your bat";
            _painter = new Painter(_stage);
            _chimes = new Chimes(_stage);
        }
    }
}
