// A black box for C#, through laige.h as a native library. It finds the state by reflection.
//
// In Unity, put this file, Walker.cs and Native.cs in Assets, and the library in Assets/Plugins.
// It has run only on Mono, and has never met Unity or any other engine.
using System;
using System.IO;
using System.Runtime.InteropServices;

namespace Laige
{
    /// <summary>Leaves a field out of the state, as is right for one that only the renderer reads.</summary>
    [AttributeUsage(AttributeTargets.Field)]
    public sealed class CosmeticAttribute : Attribute { }

    /// <summary>An element of a list that has an ID, so that one which dies moves no other.</summary>
    public interface IHasId
    {
        long Id { get; }
    }

    /// <summary>Keeps the recent past of one object, and of all that it leads to.</summary>
    public sealed class BlackBox : IDisposable
    {
        // IL2CPP can call back only a static method with an attribute of this name.
        [AttributeUsage(AttributeTargets.Method)]
        sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type type) { }
        }

        // The field keeps the delegate from being collected.
        static readonly Native.Visit visit = Visit;

        readonly object state;
        readonly Walker walker = new Walker();
        GCHandle self;
        IntPtr box;
        string failure;

        public BlackBox(object state)
        {
            this.state = state;
            self = GCHandle.Alloc(this);
            box = Native.laige_box_new(visit, GCHandle.ToIntPtr(self), IntPtr.Zero);
        }

        /// <summary>Says why the box has stopped or could not be saved, or is null.</summary>
        public string Error => failure ?? Marshal.PtrToStringAnsi(Native.laige_box_error(box));

        // A null box does nothing, which is all that is left to do after a failure.
        IntPtr Recording => failure == null ? box : IntPtr.Zero;

        /// <summary>Comes before each tick, with all its input.</summary>
        public void Begin(byte[] input) => Native.laige_box_begin(Recording, input, (UIntPtr)input.Length);

        /// <summary>Marks the end of one step of the tick.</summary>
        public void Step(string name) => Native.laige_box_step(Recording, walker.Name(name));

        /// <summary>Comes after each tick. It returns the checksum for the peers, or 0 for none.</summary>
        public ulong End()
        {
            ulong checksum = Native.laige_box_end(Recording);
            return failure == null ? checksum : 0;
        }

        /// <summary>Comes after the game has rolled back to the end of a tick.</summary>
        public void Rewind(ulong tick) => Native.laige_box_rewind(Recording, tick);

        /// <summary>Writes the file, unless the state could not be read in full.</summary>
        public bool Save(string path) => Native.laige_box_save(Recording, Walker.Encode(Path.GetFullPath(path))) && failure == null;

        public void Dispose()
        {
            Native.laige_box_free(box);
            box = IntPtr.Zero;
            if (self.IsAllocated)
            {
                self.Free();
            }
        }

        [MonoPInvokeCallback(typeof(Native.Visit))]
        static void Visit(IntPtr visitor, IntPtr handle)
        {
            var owner = (BlackBox)GCHandle.FromIntPtr(handle).Target;
            // An exception must not pass through native code.
            try
            {
                owner.walker.Walk(visitor, owner.state);
            }
            catch (Exception exception)
            {
                owner.failure = exception.Message;
            }
        }
    }
}
