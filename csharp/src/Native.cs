using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Laige
{
    /// <summary>Declares the functions of laige.h. A bool of C is a byte here.</summary>
    static unsafe class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "laige";
#endif
        const CallingConvention C = CallingConvention.Cdecl;

        static readonly Dictionary<string, long> Names = new Dictionary<string, long>();

        [UnmanagedFunctionPointer(C)] public delegate void Visit(IntPtr visitor, IntPtr context);
        [UnmanagedFunctionPointer(C)] public delegate UIntPtr Save(IntPtr context, IntPtr to, UIntPtr room);
        [UnmanagedFunctionPointer(C)] public delegate byte Load(IntPtr context, IntPtr from, UIntPtr size);
        [UnmanagedFunctionPointer(C)] public delegate IntPtr Take(IntPtr context, IntPtr old);
        [UnmanagedFunctionPointer(C)] public delegate void Restore(IntPtr context, IntPtr snapshot);

        /// <summary>Is laige_box_options. The size covers its allocator and its flags, which stay zero.</summary>
        [StructLayout(LayoutKind.Sequential, Size = 64)]
        public struct BoxOptions
        {
            public ulong Seed;
            public UIntPtr Ticks;
            public UIntPtr MaxBytes;
        }

        /// <summary>Is laige_call.</summary>
        [StructLayout(LayoutKind.Sequential)]
        public struct Call
        {
            public long Name;
            public long Value;
            public long Kind;
        }

        /// <summary>Returns a text as C takes it.</summary>
        public static byte[] Encode(string text) => Encoding.UTF8.GetBytes(text + "\0");

        /// <summary>Returns the address of a copy of a name, which is never freed.</summary>
        public static long Name(string name)
        {
            lock (Names)
            {
                if (!Names.TryGetValue(name, out long address))
                {
                    byte[] encoded = Encode(name);
                    IntPtr copy = Marshal.AllocHGlobal(encoded.Length);
                    Marshal.Copy(encoded, 0, copy, encoded.Length);
                    address = copy.ToInt64();
                    Names[name] = address;
                }
                return address;
            }
        }

        /// <summary>Returns native memory that holds zeros.</summary>
        public static IntPtr Zeros(UIntPtr size)
        {
            var zeros = new byte[size.ToUInt32()];
            IntPtr memory = Marshal.AllocHGlobal(zeros.Length);
            Marshal.Copy(zeros, 0, memory, zeros.Length);
            return memory;
        }

        [DllImport(Library, CallingConvention = C)] public static extern void laige_calls(IntPtr visitor, Call* calls, UIntPtr count, byte* text);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_give_up(IntPtr visitor, IntPtr why);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_bytes(IntPtr visitor, IntPtr name, byte* data, UIntPtr size);

        [DllImport(Library, CallingConvention = C)] public static extern UIntPtr laige_marks_size();
        [DllImport(Library, CallingConvention = C)] public static extern void laige_mark(IntPtr marks, IntPtr file, int line);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_visit_marks(IntPtr visitor, IntPtr marks);

        [DllImport(Library, CallingConvention = C)] public static extern IntPtr laige_box_new(Visit visit, IntPtr context, BoxOptions* options);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_box_begin(IntPtr box, byte* input, UIntPtr size);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_box_step(IntPtr box, IntPtr name);
        [DllImport(Library, CallingConvention = C)] public static extern ulong laige_box_end(IntPtr box);
        [DllImport(Library, CallingConvention = C)] public static extern ulong laige_box_confirm(IntPtr box, ulong tick);
        [DllImport(Library, CallingConvention = C)] public static extern byte laige_box_disagrees(IntPtr box, ulong tick, ulong checksum);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_box_rewind(IntPtr box, ulong tick);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_box_loaded(IntPtr box, ulong tick, byte[] save, UIntPtr size);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_box_note(IntPtr box, byte[] name, byte[] value);
        [DllImport(Library, CallingConvention = C)] public static extern byte laige_box_save(IntPtr box, byte[] path);
        [DllImport(Library, CallingConvention = C)] public static extern IntPtr laige_box_error(IntPtr box);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_box_free(IntPtr box);

        [DllImport(Library, CallingConvention = C)] public static extern UIntPtr laige_run_size();
        [DllImport(Library, CallingConvention = C)] public static extern void laige_open(IntPtr run, int argc, IntPtr[] argv, ulong ticks, Visit visit, IntPtr context);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_saves(IntPtr run, Save save, Load load, IntPtr context);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_snapshots(IntPtr run, Take take, Restore restore, IntPtr context);
        [DllImport(Library, CallingConvention = C)] public static extern byte laige_next_with(IntPtr run, byte[] input, UIntPtr size);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_step(IntPtr run, IntPtr name);
        [DllImport(Library, CallingConvention = C)] public static extern ulong laige_run_seed(IntPtr run);
        [DllImport(Library, CallingConvention = C)] public static extern ulong laige_run_tick(IntPtr run);
        [DllImport(Library, CallingConvention = C)] public static extern IntPtr laige_run_input(IntPtr run, out UIntPtr size);
        [DllImport(Library, CallingConvention = C)] public static extern int laige_close(IntPtr run);
    }

    /// <summary>Marks a method that C calls. IL2CPP looks for an attribute of this name.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) => Type = type;

        public Type Type { get; }
    }
}
