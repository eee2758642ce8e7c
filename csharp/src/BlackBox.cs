using System;
using System.IO;
using System.Runtime.InteropServices;

namespace Laige
{
    /// <summary>
    /// Keeps the recent past of one match in a shipped game. Dispose of it when the match ends.
    /// Once it is made it throws nothing: after any trouble it stops, and <see cref="Error"/> says why.
    /// </summary>
    public sealed unsafe class BlackBox : Recorder
    {
        IntPtr box;
        string failure;
        string saveFailure;

        /// <summary>Makes a box for the marked members of an object. The state that the first <see cref="Begin(byte[])"/> finds is tick 0.</summary>
        /// <exception cref="StateException">The state is marked wrongly, as it then is on every machine.</exception>
        public BlackBox(object state, Options options = null)
        {
            options = options ?? new Options();
            var native = new Native.BoxOptions { Seed = options.Seed, Ticks = (UIntPtr)options.Ticks, MaxBytes = (UIntPtr)options.MaxBytes };
            try
            {
                Follow(state, options);
                box = Native.laige_box_new(VisitFunction, Context, &native);
                failure = box == IntPtr.Zero ? "out of memory" : null;
                Note("runtime", RuntimeInformation.FrameworkDescription);
            }
            catch (StateException)
            {
                Dispose();
                throw;
            }
            catch (Exception exception)
            {
                // A player who lacks the library must still be able to play.
                Fail(exception);
            }
        }

        /// <summary>Says why the latest save failed, or why the box has stopped. It is null if all is well.</summary>
        public string Error => failure ?? saveFailure ?? Marshal.PtrToStringAnsi(Native.laige_box_error(box));

        bool IsOn => failure == null;

        /// <summary>Comes before each tick, with all the input that the tick gets. It sees whatever has written to the state since the last tick.</summary>
        public void Begin(byte[] input) => Begin(input, input?.Length ?? 0);

        /// <summary>Is the same for input that lies at the start of a buffer.</summary>
        public void Begin(byte[] input, int size)
        {
            if (IsOn && (size < 0 || size > (input?.Length ?? 0)))
            {
                failure = "Begin was given a size that its input does not have";
            }
            fixed (byte* bytes = input)
            {
                if (IsOn)
                {
                    Native.laige_box_begin(box, bytes, (UIntPtr)size);
                }
            }
        }

        /// <inheritdoc/>
        public override void Step(string name)
        {
            if (IsOn)
            {
                Native.laige_box_step(box, new IntPtr(Native.Name(name ?? "")));
            }
        }

        /// <summary>Comes after each tick, and returns the checksum for the peers. A box that has stopped returns 0.</summary>
        public ulong End() => IsOn ? Native.laige_box_end(box) : 0;

        /// <summary>Says, in a rollback game, that a tick has run on every player's true input. It returns the checksum of that run, or 0.</summary>
        public ulong Confirm(ulong tick) => IsOn ? Native.laige_box_confirm(box, tick) : 0;

        /// <summary>Takes a peer's checksum of a tick that has run here, and reports whether it differs. A checksum of 0 never does.</summary>
        public bool Disagrees(ulong tick, ulong checksum) => IsOn && Native.laige_box_disagrees(box, tick, checksum) != 0;

        /// <summary>Comes after the game has rolled back to the end of a tick.</summary>
        public void Rewind(ulong tick)
        {
            if (IsOn)
            {
                Native.laige_box_rewind(box, tick);
            }
        }

        /// <summary>Comes after the game has loaded a save of the end of a tick. With the bytes of that save, a replay can load it too.</summary>
        public void Loaded(ulong tick, byte[] save = null)
        {
            if (IsOn)
            {
                Native.laige_box_loaded(box, tick, save, (UIntPtr)(save?.Length ?? 0));
            }
        }

        /// <summary>Adds a line to the file, such as the map or the version. A report shows the notes that differ between two boxes.</summary>
        public void Note(string name, string value)
        {
            if (IsOn)
            {
                Native.laige_box_note(box, Native.Encode(name), Native.Encode(value));
            }
        }

        /// <summary>Writes a file, which appears whole or not at all, and replaces no file but another box. A box that has stopped saves what it has. If this returns false, see <see cref="Error"/>.</summary>
        public bool Save(string path)
        {
            saveFailure = null;
            try
            {
                // On Windows, the library may have another working directory than the runtime.
                return box != IntPtr.Zero && Native.laige_box_save(box, Native.Encode(Path.GetFullPath(path))) != 0;
            }
            catch (Exception exception)
            {
                saveFailure = exception.Message;
                return false;
            }
        }

        /// <inheritdoc/>
        public override void Dispose()
        {
            if (box != IntPtr.Zero)
            {
                Native.laige_box_free(box);
            }
            box = IntPtr.Zero;
            failure = failure ?? "the box has been disposed of";
            base.Dispose();
        }

        internal override void Fail(Exception exception) => failure = failure ?? (exception is StateException ? exception.Message : exception.ToString());
    }
}
